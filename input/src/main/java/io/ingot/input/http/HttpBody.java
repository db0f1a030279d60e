package io.ingot.input.http;

import java.io.IOException;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** An answer's bytes. Java's own stream of them would wait for ever for a server that stalls. */
final class HttpBody implements HttpResponse.BodySubscriber<HttpBody>, AutoCloseable {
  private static final int PARTS_AHEAD = 16;

  /** Bytes that have arrived, or the body's end. */
  private record Part(List<ByteBuffer> bytes, boolean isEnd, @Nullable Throwable failure) {}

  private final Duration timeout;
  private final BlockingQueue<Part> parts = new LinkedBlockingQueue<>();
  private final CompletableFuture<Flow.Subscription> subscription = new CompletableFuture<>();
  private Part part = new Part(List.of(), false, null);

  HttpBody(Duration timeout) {
    this.timeout = timeout;
  }

  /** Reads at least one byte, or returns -1 at the end. */
  int read(byte[] into, int from, int length) throws IOException, InterruptedException {
    while (!part.isEnd) {
      for (ByteBuffer bytes : part.bytes) {
        if (bytes.hasRemaining()) {
          int count = Math.min(length, bytes.remaining());
          bytes.get(into, from, count);
          return count;
        }
      }
      subscription.join().request(1);
      Part next = parts.poll(timeout.toMillis(), TimeUnit.MILLISECONDS);
      if (next == null) {
        throw new HttpTimeoutException("the server has stopped sending");
      }
      part = next;
    }
    if (part.failure != null) {
      throw new IOException("the connection broke before the end of the file");
    }
    return -1;
  }

  @Override
  public CompletionStage<HttpBody> getBody() {
    return subscription.thenApply(started -> this);
  }

  @Override
  public void onSubscribe(Flow.Subscription started) {
    started.request(PARTS_AHEAD);
    subscription.complete(started);
  }

  @Override
  public void onNext(List<ByteBuffer> bytes) {
    parts.add(new Part(bytes, false, null));
  }

  @Override
  public void onError(Throwable failure) {
    subscription.completeExceptionally(failure);
    parts.add(new Part(List.of(), true, failure));
  }

  @Override
  public void onComplete() {
    parts.add(new Part(List.of(), true, null));
  }

  @Override
  public void close() {
    subscription.join().cancel();
  }
}
