package io.ingot.io.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import io.ingot.core.IngotException;
import io.ingot.core.Secret;
import io.ingot.io.retry.TransientException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HttpServiceTest {
  private HttpServer server;

  private HttpService answering(int status, String body) throws IOException {
    server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    server.createContext(
        "/",
        exchange -> {
          byte[] bytes =
              body.replace("LOGIN", exchange.getRequestHeaders().getFirst("Authorization"))
                  .getBytes(UTF_8);
          exchange.sendResponseHeaders(status, bytes.length);
          exchange.getResponseBody().write(bytes);
          exchange.close();
        });
    server.start();
    return new HttpService(
        "http://127.0.0.1:" + server.getAddress().getPort(),
        HttpAccess.of(
            List.of(Secret.of("me"), Secret.of("made-up")),
            Map.of(),
            "refuses the login",
            Duration.ofSeconds(30)));
  }

  @AfterEach
  void stopServer() {
    server.stop(0);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "503|busy|true",
        "429|slower|true",
        "408|late|true",
        "200|[1, 2|true",
        "200|<html>|false",
        "400|no|false",
        "401|who|false",
        "403|no|false",
        "404|none|false"
      })
  void onlyAFailureThatMayPassIsTransient(int status, String body, boolean mayPass)
      throws IOException {
    HttpService service = answering(status, body);
    assertThatThrownBy(() -> service.get("/a"))
        .isInstanceOf(mayPass ? TransientException.class : IngotException.class)
        .hasMessageContaining(service.url());
  }

  @Test
  void anAnswerThatQuotesTheLoginDoesNotLeakIt() throws IOException {
    HttpService service = answering(400, "bad request: LOGIN made-up");
    assertThatThrownBy(() -> service.post("/a", List.of()))
        .hasMessageEndingWith("bad request: Basic ****** ******");
  }
}
