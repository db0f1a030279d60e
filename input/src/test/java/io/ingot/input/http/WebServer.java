package io.ingot.input.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.stream.Collectors;

/** A server on loopback that answers each request with any bytes, and then hangs up. */
public final class WebServer implements AutoCloseable {
  /** At the end of an answer, keeps its connection open until the client gives up. */
  static final String STALL = "<stall>";

  /** What a client sent, and how many requests came before it. */
  public record Request(int number, String text) {
    /** Where the range that is asked for starts. */
    int offset() {
      return text.contains("Range: ")
          ? Integer.parseInt(text.replaceFirst("(?s).*Range: bytes=(\\d+)-.*", "$1"))
          : 0;
    }
  }

  public final List<Request> requests = new CopyOnWriteArrayList<>();
  private final ServerSocket socket = new ServerSocket(0, 50, InetAddress.getByName("127.0.0.1"));

  public WebServer(Function<Request, String> answers) throws IOException {
    Thread thread = new Thread(() -> serve(answers));
    thread.setDaemon(true);
    thread.start();
  }

  static String answer(int status, String body, String... headers) {
    return "HTTP/1.1 "
        + status
        + " X\r\nConnection: close\r\n"
        + List.of(headers).stream().map(header -> header + "\r\n").collect(Collectors.joining())
        + "\r\n"
        + body;
  }

  public static String whole(String body) {
    return answer(200, body, "Content-Length: " + body.length());
  }

  public URI uri(String path) {
    return URI.create("http://127.0.0.1:" + socket.getLocalPort() + path);
  }

  private void serve(Function<Request, String> answers) {
    while (!socket.isClosed()) {
      try (Socket client = socket.accept()) {
        BufferedReader in =
            new BufferedReader(new InputStreamReader(client.getInputStream(), ISO_8859_1));
        Request request =
            new Request(
                requests.size(),
                in.lines().takeWhile(line -> !line.isEmpty()).collect(Collectors.joining("\n")));
        requests.add(request);
        String answer = answers.apply(request);
        client.getOutputStream().write(answer.replace(STALL, "").getBytes(ISO_8859_1));
        if (answer.endsWith(STALL)) {
          in.read();
        }
      } catch (IOException | UncheckedIOException expected) {
        // A client may hang up at any time, and closing the server ends its wait for the next.
      }
    }
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
