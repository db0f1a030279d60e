package io.ingot.druid.publish;

import java.util.concurrent.Callable;
import io.ingot.druid.record.CommitRecord;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.io.IOException;
import io.ingot.core.IngotException;
import java.util.List;
import io.ingot.sink.storage.Location;
import io.ingot.druid.record.Receipt;
import io.ingot.druid.record.Run;
import static java.nio.charset.StandardCharsets.UTF_8;


/** The work in deep storage around a commit. It is one small request for each segment, so many go at once. */
final class CommitFiles {
  private static final int AT_ONCE = 16;

  private CommitFiles() {}

  /** Fails unless each file is there, whole. */
  static void checkSizes(Run run, CommitRecord record) throws IOException {
    forEach(record.segments(), segment -> run.folder().child(segment.path()).checkSize(segment.bytes()));
  }

  /** Fails if clean has given the run up. Clean marks a run and then looks for its commit, so this comes after that can be found. */
  static void checkNotAbandoned(Run run) throws IOException {
    if (run.isAbandoned()) {
      throw new IngotException("ingot clean has taken the run " + run.name() + " for dead and deletes its files; run the job again");
    }
  }

  /** Puts a descriptor beside each file of a commit that has landed, and then its receipt. */
  static void settle(Run run, Receipt receipt) throws IOException {
    forEach(receipt.segments().stream().filter(segment -> !Descriptors.isTombstone(segment)).toList(), segment -> {
      Location zip = run.folder().child(Descriptors.path(segment));
      Location descriptor = zip.parent().child(Run.DESCRIPTOR);
      if (descriptor.entry() == null && zip.entry() != null) {
        descriptor.writeWhole(segment.toString().getBytes(UTF_8));
      }
    });
    run.add(receipt);
  }

  @FunctionalInterface
  private interface Step<T> {
    void take(T item) throws IOException;
  }

  private static <T> void forEach(List<T> items, Step<T> step) throws IOException {
    ExecutorService pool = Executors.newFixedThreadPool(AT_ONCE);
    try {
      List<Callable<T>> tasks = items.stream().<Callable<T>>map(item -> () -> {
        step.take(item);
        return item;
      }).toList();
      for (Future<T> result : pool.invokeAll(tasks)) {
        result.get();
      }
    } catch (ExecutionException e) {
      throw new IOException(e.getCause());
    } catch (InterruptedException e) {
      throw Backoff.interrupted(e);
    } finally {
      pool.shutdownNow();
    }
  }
}
