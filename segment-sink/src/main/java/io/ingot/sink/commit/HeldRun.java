package io.ingot.sink.commit;

import io.ingot.io.storage.Location;
import io.ingot.io.storage.StoredJson;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A replacement that was built and then refused, as it would lose too many events. Its record is
 * kept apart from the log's, because in deep storage alone a record is a commit. Only a table's
 * latest such run can be finished, so that consent to one loss never lets an old mistake through.
 *
 * @param views the commits that wait for this one
 */
record HeldRun(String run, CommitRecord record, String refusal, List<HeldRun> views) {
  private static final String KIND = "held";

  static Optional<HeldRun> of(CommitLog log, String run) throws IOException {
    Location file = fileOf(log, run);
    return file.entry() == null
        ? Optional.empty()
        : Optional.of(StoredJson.read(file, KIND, HeldRun.class));
  }

  static Optional<HeldRun> latest(CommitLog log) throws IOException {
    return pointer(log).entry() == null
        ? Optional.empty()
        : of(log, StoredJson.read(pointer(log), KIND, String.class));
  }

  void write(CommitLog log) throws IOException {
    StoredJson.write(fileOf(log, run), KIND, this);
    StoredJson.write(pointer(log), KIND, run);
  }

  void delete(CommitLog log) throws IOException {
    fileOf(log, run).delete();
  }

  HeldRun with(HeldRun view) {
    return new HeldRun(
        run,
        record,
        refusal,
        Stream.concat(
                views.stream().filter(other -> !other.record.table().equals(view.record.table())),
                Stream.of(view))
            .toList());
  }

  /** Commits the views, which lie beside the base, once the base's commit has landed. */
  List<Outcome> publishViews(CommitProtocol base) throws IOException {
    List<Outcome> outcomes = new ArrayList<>();
    for (HeldRun view : views) {
      CommitLog log = new CommitLog(base.log().folder().parent().child(view.record.table()));
      BatchCommitter committer =
          new BatchCommitter(
              new CommitProtocol(log, base.publisher(), base.timeout()),
              new RunId(view.run),
              view.record.intent(),
              List.of());
      outcomes.add(committer.publish(log.read(view.run), view.record));
    }
    return outcomes;
  }

  private static Location fileOf(CommitLog log, String run) {
    return log.folderOf(run).child("held.json");
  }

  private static Location pointer(CommitLog log) {
    return log.runs().child("index").child("held.json");
  }
}
