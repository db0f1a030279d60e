package io.ingot.input.http;

import com.fasterxml.jackson.databind.JsonNode;
import io.ingot.core.Secret;
import io.ingot.core.spec.SpecNode;
import io.ingot.input.file.SystemFields;
import io.ingot.input.source.InputSource;
import io.ingot.input.source.SourceFactory;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Reads an {@code inputSource} of the type {@code http}. */
public final class HttpSourceFactory implements SourceFactory {
  @Override
  public String type() {
    return "http";
  }

  @Override
  public InputSource read(SpecNode source) {
    List<URI> uris = source.require("uris").list().stream().map(HttpSourceFactory::url).toList();
    if (uris.isEmpty()) {
      throw source.get("uris").error("is empty");
    }
    String username = source.get("httpAuthenticationUsername").text("");
    SpecNode password = source.get("httpAuthenticationPassword");
    if (username.isEmpty() == password.exists()) {
      throw source.error(
          "needs both httpAuthenticationUsername and httpAuthenticationPassword, or neither");
    }
    SpecNode given = source.get("requestHeaders");
    if (given.exists() && !given.json().isObject()) {
      throw given.error("must be an object");
    }
    Map<String, Secret> headers = new TreeMap<>();
    for (Map.Entry<String, JsonNode> header : given.json().properties()) {
      SpecNode value = given.get(header.getKey());
      if (header.getKey().equalsIgnoreCase("Range")) {
        throw value.error("is set by Ingot, which reads whole files");
      }
      headers.put(header.getKey(), value.secret());
    }
    return new HttpSource(
        uris, new HttpFetcher(username, password.secret(), headers), SystemFields.read(source));
  }

  private static URI url(SpecNode node) {
    return HttpFetcher.parse(node.text())
        .orElseThrow(
            () ->
                node.error(
                    "must be an http or https address, with %20 for a space and without a login, which"
                        + " goes in httpAuthenticationUsername and httpAuthenticationPassword"));
  }
}
