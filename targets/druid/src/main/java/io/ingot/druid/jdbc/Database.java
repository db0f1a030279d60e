package io.ingot.druid.jdbc;

import io.ingot.core.IngotException;
import io.ingot.core.Secret;
import io.ingot.io.retry.TransientException;
import java.io.IOException;
import java.io.Serializable;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.Properties;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Druid's metadata database.
 *
 * @param uri as the spec gives it, perhaps with a password in it
 */
record Database(boolean postgres, Secret uri, @Nullable String user, Secret password)
    implements Serializable {
  /** A lost connection, a conflict with another transaction, a lack of resources, a restart. */
  private static final Pattern TRANSIENT_STATES = Pattern.compile("(08|40|53|57P).*");

  private static final Pattern PASSWORD_PARAMETER = Pattern.compile("(?i)password=([^&;]+)");

  /** The host and database, without the parameters and login that the URI may hold. */
  String address() {
    return uri.reveal().replaceAll("//[^/]*@", "//").replaceAll("[?;].*", "");
  }

  Connection connect() throws SQLException {
    Properties properties = new Properties();
    if (user != null) {
      properties.setProperty("user", user);
    }
    if (!password.reveal().isEmpty()) {
      properties.setProperty("password", password.reveal());
    }
    // PostgreSQL's driver counts in seconds and MariaDB's in milliseconds.
    properties.setProperty("connectTimeout", postgres ? "10" : "10000");
    properties.setProperty("socketTimeout", postgres ? "300" : "300000");
    Driver driver = postgres ? new org.postgresql.Driver() : new org.mariadb.jdbc.Driver();
    Connection connection =
        driver.connect(uri.reveal().replaceFirst("^jdbc:mysql:", "jdbc:mariadb:"), properties);
    if (connection == null) {
      throw new IngotException(
          "the connectURI " + address() + " is not one of " + (postgres ? "PostgreSQL" : "MySQL"));
    }
    return connection;
  }

  String quote(String column) {
    return postgres ? '"' + column + '"' : '`' + column + '`';
  }

  static boolean isMissingTable(SQLException e) {
    return "42P01".equals(e.getSQLState()) || "42S02".equals(e.getSQLState());
  }

  /**
   * Returns an error that is worth another try, and throws one that is not. The cause is left
   * behind, as drivers quote the URI.
   */
  IOException failure(SQLException e) {
    String message =
        password.scrub(String.valueOf(e.getMessage()).replace(uri.reveal(), address()));
    for (String inUri :
        PASSWORD_PARAMETER.matcher(uri.reveal()).results().map(found -> found.group(1)).toList()) {
      message = Secret.of(inUri).scrub(message);
    }
    if (TRANSIENT_STATES.matcher(String.valueOf(e.getSQLState())).matches()) {
      return new TransientException(message);
    }
    throw new IngotException("the metadata store " + address() + " refuses: " + message);
  }
}
