package io.ingot.sink.commit;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.ingot.core.time.Window;
import io.ingot.io.storage.Location;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** A table in a new store, and the jobs that commit to it. */
final class TestTable {
  static final String STREAM = "0123456789abcdef";
  static final Intent APPEND = Intent.appending(null);

  final Location folder = MemoryStore.newTable();
  final CommitLog log = new CommitLog(folder);
  final FakeServer server = new FakeServer();
  final CommitProtocol protocol;

  TestTable(Duration timeout) {
    protocol = new CommitProtocol(log, server, timeout);
  }

  MemoryStore store() throws IOException {
    return MemoryStore.of(folder);
  }

  /** One new file, as each attempt at building a shard writes. */
  static List<StagedFile> build(String key) {
    Window day = Window.of(0, 86_400_000);
    return List.of(
        new StagedFile(
            SegmentPaths.fresh(day, 0, key, "file"),
            day.interval().toString(),
            "",
            0,
            1,
            1,
            0,
            JsonNodeFactory.instance.objectNode()));
  }

  StreamCommitter stream() {
    return new StreamCommitter(protocol, APPEND, STREAM, 0, "", null);
  }

  /** Starts a stream whose state has got as far as a commit, and makes that commit. */
  void restore(long sequence, List<StagedFile> files) throws IOException {
    stream().prepare();
    stream().start("fake");
    stream().resume(sequence);
    stream().commit(sequence, () -> files);
  }

  /** Runs an appending batch as the command does, and returns its outcome. */
  Outcome append(RunId run) throws IOException {
    BatchCommitter batch = new BatchCommitter(protocol, run, APPEND, List.of());
    Optional<Outcome> earlier = batch.prepare("fake");
    if (earlier.isPresent()) {
      return earlier.get();
    }
    batch.start(RunStart.ofCluster(server.address()));
    List<StagedFile> files = build(run.key());
    folder.child(files.get(0).path()).createOnce(new byte[0]);
    batch.commit(1, () -> files);
    batch.finish(1);
    return batch.outcome();
  }

  Cleaner.Findings clean() throws IOException {
    TargetFiles layout =
        new TargetFiles() {
          @Override
          public String writerOf(String path) {
            return SegmentPaths.keyOf(path);
          }

          @Override
          public boolean serverTracksFiles() {
            return true;
          }
        };
    return new Cleaner(protocol, layout, Duration.ZERO).clean(true);
  }
}
