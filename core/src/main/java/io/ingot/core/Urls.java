package io.ingot.core;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.net.URLEncoder;
import java.util.Base64;

/** Checks the addresses that users give, and encodes what is sent to them. */
public final class Urls {
  private Urls() {}

  /** An HTTP service's address, without its last slash. The name is that of the option. */
  public static String ofService(String name, String text) {
    if (text.contains("@")) {
      throw new UsageException(
          name + " must not hold a login, which every message that names it would leak");
    }
    try {
      URI uri = URI.create(text);
      if (text.matches("https?://.+")
          && uri.getHost() != null
          && uri.getQuery() == null
          && uri.getFragment() == null) {
        return text.replaceAll("/+$", "");
      }
    } catch (IllegalArgumentException e) {
      throw notAUrl(name);
    }
    throw notAUrl(name);
  }

  /** For one step of a path, or a value in a query. */
  public static String encode(String part) {
    return URLEncoder.encode(part, UTF_8).replace("+", "%20");
  }

  /** The Authorization header for {@code user:password}. */
  public static String basicAuthorization(String login) {
    return "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8));
  }

  private static UsageException notAUrl(String name) {
    return new UsageException(name + " must be an address such as http://localhost:8081");
  }
}
