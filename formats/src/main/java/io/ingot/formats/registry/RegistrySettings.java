package io.ingot.formats.registry;

import io.ingot.core.Messages;
import io.ingot.core.Secret;
import io.ingot.core.Urls;
import io.ingot.core.spec.SpecNode;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How to reach a schema registry with Confluent's API. */
public record RegistrySettings(
    List<String> urls, Map<String, Secret> headers, @Nullable Secret login)
    implements Serializable {
  public static RegistrySettings read(SpecNode decoder) {
    decoder.ignore("capacity");
    List<SpecNode> urls =
        decoder.get("urls").list().isEmpty()
            ? List.of(decoder.require("url"))
            : decoder.get("urls").list();
    if (urls.stream().anyMatch(url -> url.text().contains("@"))) {
      throw decoder.error(
          "must not hold a login in its url; give it as config.basic.auth.user.info");
    }
    Map<String, Secret> config = decoder.get("config").secrets();
    Map<String, Secret> headers = decoder.get("headers").secrets();
    config.keySet().stream()
        .filter(key -> !key.contains("basic.auth."))
        .sorted()
        .forEach(
            key ->
                decoder.get("config").warn("has " + Messages.quote(key) + ", which is not used"));
    return new RegistrySettings(
        urls.stream().map(url -> Urls.ofService("the schema registry's url", url.text())).toList(),
        headers,
        config.getOrDefault(
            "basic.auth.user.info", config.get("schema.registry.basic.auth.user.info")));
  }
}
