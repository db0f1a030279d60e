package io.ingot.druid.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Throwables;
import io.ingot.druid.record.CommitRecord;
import io.ingot.druid.record.Receipt;
import io.ingot.druid.record.Run;
import io.ingot.sink.retry.Backoff;
import io.ingot.sink.storage.Location;
import io.ingot.sink.storage.SegmentPaths;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * The work in deep storage around a commit. It is one small request for each segment, so many go at
 * once.
 */
public final class CommitFiles {
  private static final int AT_ONCE = 16;

  private CommitFiles() {}

  /** Fails unless each file is there, whole. */
  public static void checkSizes(Location folder, CommitRecord record) throws IOException {
    forEach(record.segments(), segment -> folder.child(segment.path()).checkSize(segment.bytes()));
  }

  /** Puts a descriptor beside each file of a commit that has landed, and then its receipt. */
  static void settle(Run run, Receipt receipt) throws IOException {
    writeDescriptors(run.folder(), receipt);
    run.add(receipt);
  }

  public static void writeDescriptors(Location folder, Receipt receipt) throws IOException {
    forEach(
        receipt.segments().stream().filter(segment -> !Descriptors.isTombstone(segment)).toList(),
        segment -> {
          Location zip = folder.child(Descriptors.path(segment));
          Location descriptor = zip.parent().child(SegmentPaths.DESCRIPTOR);
          if (descriptor.entry() == null && zip.entry() != null) {
            descriptor.createOnce(segment.toString().getBytes(UTF_8));
          }
        });
  }

  @FunctionalInterface
  private interface Step<T> {
    void take(T item) throws IOException;
  }

  private static <T> void forEach(List<T> items, Step<T> step) throws IOException {
    ExecutorService pool = Executors.newFixedThreadPool(AT_ONCE);
    try {
      List<Callable<T>> tasks =
          items.stream()
              .<Callable<T>>map(
                  item ->
                      () -> {
                        step.take(item);
                        return item;
                      })
              .toList();
      for (Future<T> result : pool.invokeAll(tasks)) {
        result.get();
      }
    } catch (ExecutionException e) {
      Throwables.throwIfInstanceOf(e.getCause(), IOException.class);
      Throwables.throwIfUnchecked(e.getCause());
      throw new IllegalStateException(e);
    } catch (InterruptedException e) {
      throw Backoff.interrupted(e);
    } finally {
      pool.shutdownNow();
    }
  }
}
