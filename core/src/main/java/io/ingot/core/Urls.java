package io.ingot.core;

import java.net.URI;

/** Checks the addresses that users give. */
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

  private static UsageException notAUrl(String name) {
    return new UsageException(name + " must be an address such as http://localhost:8081");
  }
}
