package io.ingot.input.http;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import io.ingot.core.IngotException;
import io.ingot.core.Secret;
import io.ingot.core.Urls;
import java.io.IOException;
import java.io.Serializable;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Sends an {@code http} source's requests. The login and the headers go only to the server that the
 * spec names, so redirects are followed here and not by Java's client.
 *
 * @param username empty for no login
 */
record HttpFetcher(String username, Secret password, Map<String, Secret> headers)
    implements Serializable {
  private static final int MAX_REDIRECTS = 20;
  private static final Set<Integer> REDIRECTS = Set.of(301, 302, 303, 307, 308);

  /** By timeout. A client cannot be closed on Java 17: its thread ends when nothing holds it. */
  private static final LoadingCache<Duration, HttpClient> CLIENTS =
      CacheBuilder.newBuilder()
          .weakValues()
          .build(
              CacheLoader.from(
                  timeout ->
                      HttpClient.newBuilder()
                          .version(HttpClient.Version.HTTP_1_1)
                          .connectTimeout(timeout)
                          .build()));

  /** Reads a URL with a host and no login. A parser's own message would quote its secrets. */
  static Optional<URI> parse(String url) {
    try {
      URI uri = new URI(url);
      return url.matches("(?i)https?://.*")
              && uri.getHost() != null
              && uri.getUserInfo() == null
              && uri.getPort() <= 0xFFFF
          ? Optional.of(uri)
          : Optional.empty();
    } catch (URISyntaxException e) {
      return Optional.empty();
    }
  }

  /** An address without its query, which may hold a secret. */
  static String nameOf(URI uri) {
    String path = uri.getRawPath();
    return uri.getScheme() + "://" + uri.getRawAuthority() + (path.isEmpty() ? "/" : path);
  }

  /** Asks for a file from an offset on. The caller closes the answer's body. */
  HttpResponse<HttpBody> get(URI file, long offset, Duration timeout)
      throws IOException, InterruptedException {
    HttpClient client = CLIENTS.getUnchecked(timeout);
    URI uri = file;
    for (int redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      HttpRequest.Builder request = HttpRequest.newBuilder(uri).timeout(timeout);
      if (isSameServer(file, uri)) {
        addLogin(request, file);
      }
      if (offset > 0) {
        request.setHeader("Range", "bytes=" + offset + "-");
      }
      HttpResponse<HttpBody> response = client.send(request.build(), info -> new HttpBody(timeout));
      if (!REDIRECTS.contains(response.statusCode())) {
        return response;
      }
      response.body().close();
      URI next =
          target(response)
              .orElseThrow(() -> refusal(file, "it redirects to no valid http or https address"));
      if (isSecure(uri) && !isSecure(next)) {
        throw refusal(file, "it redirects from https to http");
      }
      uri = next;
    }
    throw refusal(file, "it redirects more than " + MAX_REDIRECTS + " times");
  }

  private void addLogin(HttpRequest.Builder request, URI file) {
    try {
      headers.forEach((name, value) -> request.header(name, value.reveal()));
    } catch (IllegalArgumentException e) {
      // Java's message would quote the value.
      throw refusal(file, "one of the requestHeaders is not allowed in HTTP");
    }
    if (!username.isEmpty()) {
      request.setHeader(
          "Authorization", Urls.basicAuthorization(username + ":" + password.reveal()));
    }
  }

  private static Optional<URI> target(HttpResponse<HttpBody> redirect) {
    String base = nameOf(redirect.uri());
    try {
      return redirect
          .headers()
          .firstValue("Location")
          // Java would drop the file's name before a bare query.
          .map(
              to ->
                  to.startsWith("?")
                      ? base + to
                      : URI.create(base).resolve(to.replace(" ", "%20")).toString())
          .flatMap(HttpFetcher::parse);
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  /** A step from http to https on the usual ports stays with the server. */
  private static boolean isSameServer(URI named, URI other) {
    return named.getHost().equalsIgnoreCase(other.getHost())
        && (port(named) == port(other) || (port(named) == 80 && port(other) == 443));
  }

  private static int port(URI uri) {
    return uri.getPort() >= 0 ? uri.getPort() : isSecure(uri) ? 443 : 80;
  }

  private static boolean isSecure(URI uri) {
    return uri.getScheme().equalsIgnoreCase("https");
  }

  /** A failure that no retry can mend. */
  static IngotException refusal(URI file, String reason) {
    return new IngotException("cannot read " + nameOf(file) + ": " + reason);
  }
}
