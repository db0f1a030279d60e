package io.ingot.pinot;

import com.google.common.util.concurrent.Uninterruptibles;
import io.ingot.core.IngotException;
import io.ingot.core.column.SortedShard;
import io.ingot.core.commit.SegmentFile;
import io.ingot.core.partition.Partitioning;
import io.ingot.core.partition.Shard;
import io.ingot.core.partition.ShardRouter;
import io.ingot.core.schema.ColumnLimit;
import io.ingot.sink.storage.Location;
import io.ingot.sink.storage.SegmentPaths;
import io.ingot.sink.table.Landed;
import io.ingot.sink.table.TableWriter;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.druid.java.util.common.JodaUtils;
import org.apache.flink.core.fs.FSDataOutputStream;
import org.joda.time.Interval;
import org.jspecify.annotations.Nullable;

/**
 * Writes a table's segments, and makes them visible in one step through Pinot's replacement
 * protocol.
 */
record PinotWriter(
    PinotTable table,
    Partitioning partitioning,
    @Nullable Controller controller,
    boolean streams,
    SegmentNames names)
    implements TableWriter {
  private static final String SUFFIX = ".tar.gz";

  /** Brokers learn of a swap by a message, and until then send queries to the old segments. */
  private static final Duration TIME_FOR_BROKERS = Duration.ofSeconds(2);

  @Override
  public String address() {
    return controller == null ? NO_SERVER : controller.url();
  }

  @Override
  public ShardRouter router() {
    return table.router();
  }

  @Override
  public Map<String, ColumnLimit> limits() {
    return PinotLimits.of(table);
  }

  @Override
  public boolean isCopiedByItsServer() {
    return true;
  }

  @Override
  public SegmentFile write(Location folder, String key, Shard shard, SortedShard rows)
      throws IOException {
    SegmentBuilder builder = new SegmentBuilder(table, rows);
    String name =
        streams
            ? SegmentNames.ofStream(table.name(), shard)
            : names.ofBatch(table.name(), shard, builder.contentHash());
    Location file =
        folder
            .child(SegmentPaths.fresh(shard.window(), shard.index(), key))
            .parent()
            .child(name + SUFFIX);
    try (FSDataOutputStream out = file.create()) {
      String crc = builder.write(name, out);
      return new SegmentFile(shard, file.uri(), file.finish(out), rows.rows(), rows.events(), crc);
    } catch (IOException | RuntimeException e) {
      file.parent().discard(e);
      throw e;
    }
  }

  private static String nameOf(SegmentFile file) {
    String name = new Location(file.uri()).name();
    return name.substring(0, name.length() - SUFFIX.length());
  }

  @Override
  public Landed publish(Location folder, RunName run, List<SegmentFile> files) throws IOException {
    List<String> replaced = List.of();
    int unchanged = 0;
    if (controller != null) {
      String name = table.name();
      SegmentNames now = controller.names(name);
      Map<String, String> crcs = controller.crcs(name);
      replaced = streams ? List.of() : replaced(controller, now.live(), files);
      List<SegmentFile> fresh = new ArrayList<>();
      for (SegmentFile file : files) {
        if (!now.live().contains(nameOf(file))) {
          fresh.add(file);
        } else if (file.details().equals(crcs.get(nameOf(file)))) {
          unchanged++;
        } else {
          controller.upload(
              name,
              new Location(file.uri())); // the same rows, as another release of Pinot builds them
        }
      }
      swap(controller, replaced, withoutRetired(fresh, controller.replacedNames(name)));
    }
    for (SegmentFile file : files) {
      new Location(file.uri()).checkSize(file.bytes());
    }
    return new Landed(
        address(),
        System.currentTimeMillis(),
        !streams,
        files.stream()
            .map(
                file ->
                    new Landed.File(
                        new Location(file.uri()).pathBelow(folder),
                        file.shard().window().interval().toString(),
                        "",
                        file.shard().index(),
                        file.rows(),
                        file.bytes()))
            .toList(),
        replaced,
        unchanged);
  }

  /**
   * A stream's segment may have landed, and have been merged away since. A batch's was replaced
   * while the job ran.
   */
  private List<SegmentFile> withoutRetired(List<SegmentFile> files, Set<String> retired) {
    List<SegmentFile> rest =
        files.stream().filter(file -> !retired.contains(nameOf(file))).toList();
    if (!streams && rest.size() < files.size()) {
      throw new IngotException(
          "another job has replaced these intervals of "
              + table.name()
              + " meanwhile; run this one again");
    }
    return rest;
  }

  /** The live segments of the files' intervals that are not among the files. */
  private List<String> replaced(Controller pinot, Set<String> live, List<SegmentFile> files)
      throws IOException {
    Set<String> old = new TreeSet<>();
    for (Interval interval :
        JodaUtils.condenseIntervals(
            files.stream().map(file -> file.shard().window().interval()).toList())) {
      Set<String> inside = pinot.segments(table.name(), interval, true);
      Set<String> touching = pinot.segments(table.name(), interval, false);
      for (String name : live) {
        Interval own = SegmentNames.intervalOf(name);
        if (own == null ? inside.contains(name) : interval.contains(own)) {
          old.add(name);
        } else if (own == null ? touching.contains(name) : interval.overlaps(own)) {
          throw new IngotException(
              "the segment "
                  + name
                  + " lies only partly in "
                  + interval
                  + ", so replacing would lose rows or count them twice; load all of its time at once");
        }
      }
    }
    files.forEach(file -> old.remove(nameOf(file)));
    return List.copyOf(old);
  }

  private void swap(Controller pinot, List<String> old, List<SegmentFile> fresh)
      throws IOException {
    String name = table.name();
    if (!fresh.isEmpty() || !old.isEmpty()) {
      String entry =
          pinot.startReplace(name, old, fresh.stream().map(PinotWriter::nameOf).toList());
      for (SegmentFile file : fresh) {
        pinot.upload(name, new Location(file.uri()));
      }
      pinot.endReplace(name, entry);
    }
    if (!old.isEmpty()) {
      Uninterruptibles.sleepUninterruptibly(TIME_FOR_BROKERS);
      pinot.delete(name, old);
    }
  }
}
