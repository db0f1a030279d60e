package io.ingot.io.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import io.ingot.core.Secret;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.Serializable;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;

/**
 * How to log in to an {@link HttpService}, and whom to trust.
 *
 * @param login the parts of a basic login, which are joined with a colon; empty for none
 * @param refusal what to say after the service's address when it answers with status 401
 * @param timeout how long to wait for one answer
 * @param certificates PEM text, or null for the authorities that Java trusts
 * @param certificatesSetting the setting by which a user names other authorities
 */
public record HttpAccess(
    List<Secret> login,
    Map<String, Secret> headers,
    String refusal,
    Duration timeout,
    @Nullable String certificates,
    String certificatesSetting)
    implements Serializable {
  /** Access to a service whose certificate, if it has one, Java trusts. */
  public static HttpAccess of(
      List<Secret> login, Map<String, Secret> headers, String refusal, Duration timeout) {
    return new HttpAccess(
        login, headers, refusal, timeout, null, "Java's javax.net.ssl.trustStore");
  }

  Map<String, String> revealHeaders(String url) {
    Map<String, String> revealed = new HashMap<>();
    headers.forEach((name, value) -> revealed.put(name, value.reveal().strip()));
    if (!login.isEmpty()) {
      revealed.put("Authorization", "Basic " + encodedLogin());
    }
    // Java's own message would quote the header.
    if (!revealed.entrySet().stream()
        .allMatch(
            header ->
                header.getKey().matches("[!-9;-~]+") && header.getValue().matches("[ -~]*"))) {
      throw new IngotException(
          "a token or header for " + url + " has a character that HTTP does not allow");
    }
    return revealed;
  }

  private String encodedLogin() {
    return Base64.getEncoder()
        .encodeToString(
            login.stream().map(Secret::reveal).collect(Collectors.joining(":")).getBytes(UTF_8));
  }

  /** Takes the secrets out of a server's answer, which may quote the request. */
  String scrub(String text) {
    String scrubbed =
        login.isEmpty()
            ? text
            : login.get(login.size() - 1).scrub(Secret.of(encodedLogin()).scrub(text));
    for (Secret header : headers.values()) {
      scrubbed = Secret.of(header.reveal().strip()).scrub(scrubbed);
    }
    return scrubbed;
  }

  SSLSocketFactory socketFactory() {
    try {
      KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
      store.load(null, null);
      for (Certificate certificate :
          CertificateFactory.getInstance("X.509")
              .generateCertificates(
                  new ByteArrayInputStream(requireNonNull(certificates).getBytes(UTF_8)))) {
        store.setCertificateEntry("certificate-" + store.size(), certificate);
      }
      TrustManagerFactory trust =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trust.init(store);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, trust.getTrustManagers(), null);
      return context.getSocketFactory();
    } catch (GeneralSecurityException | IOException e) {
      throw new IngotException(
          certificatesSetting + " does not hold certificates in PEM: " + Messages.cause(e), e);
    }
  }
}
