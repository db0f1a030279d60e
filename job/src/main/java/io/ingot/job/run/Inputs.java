package io.ingot.job.run;

import com.fasterxml.jackson.databind.JsonNode;
import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import io.ingot.core.UsageException;
import io.ingot.druid.publish.Descriptors;
import io.ingot.druid.publish.LivePublisher;
import io.ingot.druid.publish.Publisher;
import io.ingot.druid.publish.StoragePublisher;
import io.ingot.druid.publish.Timeline;
import io.ingot.druid.record.Intent;
import io.ingot.job.Dictionaries;
import io.ingot.job.IngotOptions;
import io.ingot.job.file.InputPart;
import io.ingot.job.parse.InputFormat;
import io.ingot.job.parse.ReadSpec;
import io.ingot.job.source.FileSplit;
import io.ingot.job.source.InputFile;
import io.ingot.job.source.InputLister;
import io.ingot.job.spec.BatchInput;
import io.ingot.job.spec.JobSpec;
import io.ingot.sink.storage.Location;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.flink.configuration.Configuration;
import org.jspecify.annotations.Nullable;

/**
 * What a batch spec's input is at this moment: its files, and the parts of segments that Druid
 * shows.
 *
 * @param identity the same for a rerun, which is how that finds the run before it
 * @param basis null unless the job reads the datasource that it writes
 */
public record Inputs(List<InputPart> parts, String identity, Intent.@Nullable Basis basis) {
  private static final Location INLINE = new Location("inline data");

  /**
   * The output is the datasource's folder, which may be unknown to a command that writes nothing.
   */
  public static Inputs find(
      Consumer<String> warnings,
      Configuration config,
      Storage storage,
      JobSpec spec,
      @Nullable Location output,
      @Nullable LivePublisher live)
      throws IOException {
    ReadSpec read = spec.read();
    List<InputPart> parts = new ArrayList<>();
    storage.addInputBuckets(spec.input().buckets());
    if (output != null) {
      storage.checkNotInInputBucket(output);
    }
    InputLister.Listing files =
        new InputLister(
                storage::locateInSpec,
                output,
                read.format() instanceof InputFormat.Text,
                !storage.onCluster(),
                warnings)
            .list(spec.input().files());
    if (!spec.input().files().isEmpty()) {
      parts.add(new InputPart(read, files.splits()));
    }
    for (String data : spec.input().inline()) {
      parts.add(
          new InputPart(
              read.reading(
                  new InputFormat.Inline((InputFormat.Text) read.format(), data),
                  read.timeColumn()),
              List.of(
                  new FileSplit(
                      new InputFile(INLINE), 0, FileSplit.WHOLE_FILE, true, data.length()))));
    }
    List<String> names = new ArrayList<>(spec.input().inline());
    files.identities().forEach(identity -> names.add("\n" + identity));
    Intent.Basis basis = new Intent.Basis(new ArrayList<>(), new ArrayList<>());
    String elsewhere = config.get(IngotOptions.REINDEX_FROM);
    for (BatchInput.Stored stored : spec.input().stored()) {
      Location folder =
          elsewhere != null
              ? storage.locate(elsewhere).child(stored.dataSource())
              : output == null ? null : output.parent().child(stored.dataSource());
      Publisher source = live == null || elsewhere != null ? new StoragePublisher() : live;
      boolean fromDruid = source instanceof LivePublisher;
      if (folder == null && !fromDruid) {
        throw new UsageException(
            "say where the segments of "
                + Messages.quote(stored.dataSource())
                + " are, with --overlord, --output or -D "
                + IngotOptions.REINDEX_FROM.key());
      } else if (folder != null && output != null) {
        Dictionaries.checkSource(
            folder, output.parent(), read.schema(), stored.format().combines());
      }
      if (folder != null) {
        storage.checkNotInInputBucket(folder);
      }
      List<JsonNode> used =
          source.used(
              folder == null ? storage.locate(stored.dataSource()) : folder, stored.intervals());
      List<FileSplit> slices =
          slices(stored, used, storage, fromDruid ? source.address() : String.valueOf(folder));
      parts.add(
          new InputPart(
              read.reading(
                  stored.format(),
                  Objects.requireNonNullElse(stored.timeColumn(), read.timeColumn())),
              slices));
      slices.forEach(slice -> names.add("\n" + slice + " " + stored.format()));
      if (stored.dataSource().equals(spec.druid().dataSource())
          && (fromDruid || Objects.equals(folder, output))) {
        stored.intervals().forEach(interval -> basis.intervals().add(interval.toString()));
        used.forEach(segment -> basis.files().add(Descriptors.file(segment)));
      }
    }
    return new Inputs(
        parts,
        names.stream().sorted().collect(Collectors.joining()),
        basis.intervals().isEmpty() ? null : basis);
  }

  private static List<FileSplit> slices(
      BatchInput.Stored stored, List<JsonNode> used, Storage storage, String place)
      throws IOException {
    List<Timeline.Slice> visible = new Timeline(used).visible(stored.intervals());
    Set<String> ids =
        visible.stream()
            .map(slice -> Descriptors.id(slice.descriptor()))
            .collect(Collectors.toSet());
    if (!stored.ids().isEmpty()
        && (!ids.containsAll(stored.ids())
            || (!stored.onlyListed() && !stored.ids().containsAll(ids)))) {
      throw new IngotException(
          "the segments that the spec lists are not those that "
              + place
              + " shows for "
              + stored.intervals()
              + "; leave the list out, or bring it up to date");
    } else if (visible.isEmpty() && !stored.mayBeEmpty()) {
      throw new IngotException(
          place
              + " has no segment of "
              + Messages.quote(stored.dataSource())
              + " in "
              + stored.intervals());
    }
    List<FileSplit> slices = new ArrayList<>();
    for (Timeline.Slice slice : visible) {
      if (stored.ids().isEmpty() || stored.ids().contains(Descriptors.id(slice.descriptor()))) {
        Descriptors.checkReadable(slice.descriptor());
        Location file = storage.locateInSpec(Descriptors.file(slice.descriptor()));
        storage.checkNotInInputBucket(file);
        slices.add(
            new FileSplit(
                new InputFile(file),
                slice.interval().getStartMillis(),
                slice.interval().getEndMillis(),
                true,
                slice.descriptor().path("size").asLong()));
      }
    }
    return slices;
  }

  public long bytes() {
    return parts.stream().mapToLong(InputPart::bytes).sum();
  }
}
