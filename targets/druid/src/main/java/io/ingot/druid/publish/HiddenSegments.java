package io.ingot.druid.publish;

import com.fasterxml.jackson.databind.JsonNode;
import io.ingot.io.storage.Location;
import io.ingot.io.storage.StoredJson;
import io.ingot.sink.commit.CommitLog;
import io.ingot.sink.commit.Publisher;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/**
 * Notes what a replacement hides, tombstones included, before its commit is sent. Afterwards Druid
 * can no longer tell those segments from ones that someone had dropped, and a run that is killed
 * before its receipt would take the knowledge with it.
 */
public final class HiddenSegments {
  private static final String KIND = "replacing";

  private HiddenSegments() {}

  /** Tells the commit's request what a replacement hides, and notes it in the run's folder. */
  public static void note(Publisher.Request request, List<JsonNode> used, Replacement replacement)
      throws IOException {
    request.replaced().accept(replacement.replaced());
    StoredJson.write(
        file(request.log(), request.entry().name()),
        KIND,
        Replacement.visible(
                used, replacement.descriptors().stream().map(Descriptors::interval).toList())
            .stream()
            .map(Descriptors::id)
            .toList());
  }

  /** The ids that a run has noted. A folded run has no note, nor has one of an earlier release. */
  static Optional<List<String>> read(CommitLog log, String run) throws IOException {
    Location file = file(log, run);
    return file.entry() == null
        ? Optional.empty()
        : Optional.of(List.of(StoredJson.read(file, KIND, String[].class)));
  }

  private static Location file(CommitLog log, String run) {
    return log.folderOf(run).child(KIND + ".json");
  }
}
