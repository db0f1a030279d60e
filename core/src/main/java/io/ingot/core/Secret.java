package io.ingot.core;

import java.io.Serializable;

/**
 * A password, or the name of the environment variable that holds it. A variable is read by the
 * process that uses the password, so that it never travels with the job.
 */
public final class Secret implements Serializable {
  public static final Secret NONE = of("");

  private static final long serialVersionUID = 1L;

  private final String text;
  private final boolean isVariable;

  private Secret(String text, boolean isVariable) {
    this.text = text;
    this.isVariable = isVariable;
  }

  public static Secret of(String password) {
    return new Secret(password, false);
  }

  public static Secret inVariable(String name) {
    return new Secret(name, true);
  }

  public String reveal() {
    String password = isVariable ? System.getenv(text) : text;
    if (password == null) {
      throw new IngotException(
          "the environment variable " + text + ", which should hold a password, is not set");
    }
    return password;
  }

  /** Takes the password out of a message that another program wrote. */
  public String scrub(String message) {
    String password = reveal();
    return password.isEmpty() ? message : message.replace(password, toString());
  }

  @Override
  public String toString() {
    return "******";
  }
}
