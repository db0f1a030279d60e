package io.ingot.job.run;

import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import io.ingot.core.UsageException;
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
import io.ingot.sink.commit.CommitLog;
import io.ingot.sink.commit.CommitProtocol;
import io.ingot.sink.commit.Intent;
import io.ingot.sink.commit.Publisher;
import io.ingot.sink.commit.StoredSegment;
import io.ingot.sink.storage.Location;
import io.ingot.sink.targets.TargetContext;
import io.ingot.sink.targets.TargetFactory;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.flink.configuration.Configuration;
import org.joda.time.Interval;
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
      BatchInput input,
      @Nullable Location output)
      throws IOException {
    ReadSpec read = spec.read();
    List<InputPart> parts = new ArrayList<>();
    storage.addInputBuckets(input.buckets());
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
            .list(input.files());
    if (!input.files().isEmpty()) {
      parts.add(new InputPart(read, files.splits()));
    }
    for (String data : input.inline()) {
      parts.add(
          new InputPart(
              read.reading(
                  new InputFormat.Inline((InputFormat.Text) read.format(), data),
                  read.timeColumn()),
              List.of(
                  new FileSplit(
                      new InputFile(INLINE), 0, FileSplit.WHOLE_FILE, true, data.length()))));
    }
    List<String> names = new ArrayList<>(input.inline());
    files.identities().forEach(identity -> names.add("\n" + identity));
    Intent.Basis basis = new Intent.Basis(new ArrayList<>(), new ArrayList<>());
    String elsewhere = config.get(IngotOptions.REINDEX_FROM);
    for (BatchInput.Stored stored : input.stored()) {
      Location folder =
          elsewhere != null
              ? storage.locate(elsewhere).child(stored.dataSource())
              : output == null ? null : output.parent().child(stored.dataSource());
      Publisher source =
          elsewhere == null && spec.target().type().equals(TargetFactory.DEFAULT)
              ? spec.target().publisher()
              : TargetFactory.named(TargetFactory.DEFAULT).publisher(TargetContext.empty());
      boolean fromDruid = source.isLive();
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
      CommitLog log = new CommitLog(folder == null ? storage.locate(stored.dataSource()) : folder);
      List<StoredSegment> used =
          new CommitProtocol(log, source, Duration.ZERO).segments(stored.intervals());
      List<FileSplit> slices =
          slices(stored, used, storage, fromDruid ? source.address() : String.valueOf(folder));
      parts.add(
          new InputPart(
              read.reading(
                  stored.format(),
                  Objects.requireNonNullElse(stored.timeColumn(), read.timeColumn())),
              slices));
      slices.forEach(slice -> names.add("\n" + slice + " " + stored.format()));
      if (stored.dataSource().equals(spec.name())
          && (fromDruid || Objects.equals(folder, output))) {
        stored.intervals().forEach(interval -> basis.intervals().add(interval.toString()));
        used.forEach(segment -> basis.files().add(segment.file()));
      }
    }
    return new Inputs(
        parts,
        names.stream().sorted().collect(Collectors.joining()),
        basis.intervals().isEmpty() ? null : basis);
  }

  private static List<FileSplit> slices(
      BatchInput.Stored stored, List<StoredSegment> used, Storage storage, String place)
      throws IOException {
    List<StoredSegment> visible =
        used.stream().filter(segment -> !segment.visible().isEmpty()).toList();
    Set<String> ids = visible.stream().map(StoredSegment::id).collect(Collectors.toSet());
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
    for (StoredSegment segment : visible) {
      if (stored.ids().isEmpty() || stored.ids().contains(segment.id())) {
        if (segment.unreadable() != null) {
          throw new IngotException(segment.unreadable());
        }
        Location file = storage.locateInSpec(segment.file());
        storage.checkNotInInputBucket(file);
        for (Interval part : segment.visible()) {
          slices.add(
              new FileSplit(
                  new InputFile(file),
                  part.getStartMillis(),
                  part.getEndMillis(),
                  true,
                  segment.bytes()));
        }
      }
    }
    return slices;
  }

  public long bytes() {
    return parts.stream().mapToLong(InputPart::bytes).sum();
  }
}
