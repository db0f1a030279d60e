package io.ingot.druid.overlord;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.io.JsonEOFException;
import com.fasterxml.jackson.databind.JsonNode;
import io.ingot.core.DruidJson;
import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.ConnectException;
import java.net.HttpRetryException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.UnknownHostException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.Base64;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;
import org.apache.flink.util.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/**
 * JSON over HTTP to one Druid service. What a later try may get past is an IOException, and a
 * refusal is an {@link IngotException}.
 */
final class DruidHttp {
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);
  private static final int MOST_REDIRECTS = 5;
  private static final int SHOWN_OF_ERROR = 600;

  private final String base;
  private final DruidAccess access;
  private final @Nullable SSLSocketFactory tls;

  /** An answer of any status. */
  record Reply(int status, String body, @Nullable String location) {
    JsonNode json() throws IOException {
      return DruidJson.mapper().readTree(body);
    }
  }

  DruidHttp(String base, DruidAccess access) {
    this.base = base;
    this.access = access;
    String certificates = access.trustedCertificates();
    tls = certificates == null ? null : trusting(certificates).getSocketFactory();
  }

  JsonNode get(String path) throws IOException {
    return expectSuccess(path, send(path, null));
  }

  JsonNode post(String path, JsonNode body) throws IOException {
    return expectSuccess(path, send(path, body));
  }

  /**
   * A GET, or with a body a POST. A service that is not the leader redirects to the one that is.
   */
  Reply send(String path, @Nullable JsonNode body) throws IOException {
    URI uri = URI.create(base + path);
    for (int redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
      Reply reply = exchange(uri, body);
      if (reply.status != 307 || reply.location == null) {
        return reply;
      }
      uri = uri.resolve(reply.location);
      if (base.startsWith("https:") && !"https".equals(uri.getScheme())) {
        throw new IngotException(
            base + " redirects to " + uri.getHost() + " without TLS, which is not followed");
      }
    }
    throw new IOException("it keeps redirecting, so it has no leader");
  }

  /** Not with java.net.http, which in Java 17 fails on the trailers that Druid's Brokers send. */
  private Reply exchange(URI uri, @Nullable JsonNode body) throws IOException {
    HttpURLConnection connection = (HttpURLConnection) uri.toURL().openConnection();
    if (tls != null && connection instanceof HttpsURLConnection https) {
      https.setSSLSocketFactory(tls);
    }
    connection.setInstanceFollowRedirects(false);
    connection.setConnectTimeout((int) CONNECT_TIMEOUT.toMillis());
    connection.setReadTimeout(
        (int) Math.min(Integer.MAX_VALUE, access.requestTimeout().toMillis()));
    connection.setRequestProperty("Accept", "application/json");
    if (access.user() != null) {
      connection.setRequestProperty("Authorization", "Basic " + credentials());
    }
    try {
      if (body != null) {
        byte[] bytes = body.toString().getBytes(UTF_8);
        connection.setRequestProperty("Content-Type", "application/json");
        connection.setDoOutput(true);
        // In this mode Java never sends a request a second time by itself.
        connection.setFixedLengthStreamingMode(bytes.length);
        connection.getOutputStream().write(bytes);
      }
      int status = connection.getResponseCode();
      try (InputStream in =
          status < 400 ? connection.getInputStream() : connection.getErrorStream()) {
        return new Reply(
            status,
            in == null ? "" : new String(in.readAllBytes(), UTF_8),
            connection.getHeaderField("Location"));
      }
    } catch (HttpRetryException e) {
      return new Reply(e.responseCode(), "", e.getLocation());
    } catch (IOException e) {
      connection.disconnect();
      if (ExceptionUtils.findThrowable(e, CertificateException.class).isPresent()) {
        throw new IngotException(
            "the certificate of "
                + base
                + " is not trusted ("
                + Messages.cause(e)
                + "); name its authority with ingot.druid.ca-file",
            e);
      }
      throw new IOException(
          (e instanceof ConnectException || e instanceof UnknownHostException
                  ? "cannot connect to "
                  : "no answer from ")
              + uri.getAuthority()
              + " ("
              + Messages.cause(e)
              + ")",
          e);
    }
  }

  private String credentials() {
    return Base64.getEncoder()
        .encodeToString((access.user() + ":" + access.password().reveal()).getBytes(UTF_8));
  }

  JsonNode expectSuccess(String path, Reply reply) throws IOException {
    if (reply.status == 401) {
      throw new IngotException(
          base
              + (access.user() == null
                  ? " wants a login"
                  : " refuses the login of " + Messages.quote(access.user()))
              + "; set INGOT_DRUID_USER and INGOT_DRUID_PASSWORD");
    } else if (reply.status == 403) {
      throw new IngotException(
          base + " forbids " + path + " to this user; docs/publishing.md lists the permissions");
    } else if (reply.status < 300) {
      try {
        return reply.json();
      } catch (JsonEOFException e) {
        throw new IOException("the answer to " + path + " is cut off", e);
      } catch (JsonProcessingException e) {
        throw new IngotException(
            base + path + " does not answer with JSON; is it a Druid service?", e);
      }
    }
    String text =
        access.user() == null
            ? reply.body
            : access
                .password()
                .scrub(reply.body.replace(credentials(), access.password().toString()));
    String problem =
        "HTTP "
            + reply.status
            + " for "
            + path
            + ": "
            + text.substring(0, Math.min(text.length(), SHOWN_OF_ERROR))
                .replaceAll("[\\s\\p{Cntrl}]+", " ");
    if (reply.status >= 500 || reply.status == 429 || reply.status == 408) {
      throw new IOException(problem);
    }
    throw new IngotException(base + " answers " + problem);
  }

  private static SSLContext trusting(String pem) {
    try {
      KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
      store.load(null, null);
      for (Certificate certificate :
          CertificateFactory.getInstance("X.509")
              .generateCertificates(new ByteArrayInputStream(pem.getBytes(UTF_8)))) {
        store.setCertificateEntry("certificate-" + store.size(), certificate);
      }
      TrustManagerFactory trust =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trust.init(store);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, trust.getTrustManagers(), null);
      return context;
    } catch (GeneralSecurityException | IOException e) {
      throw new IngotException(
          "ingot.druid.ca-file does not hold certificates in PEM: " + Messages.cause(e), e);
    }
  }
}
