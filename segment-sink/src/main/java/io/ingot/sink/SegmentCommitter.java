package io.ingot.sink;

import io.ingot.core.commit.Commit;
import java.io.IOException;
import java.util.Collection;
import org.apache.flink.api.connector.sink2.Committer;

/**
 * Publishes commits in order. Flink repeats them after a failure, which every target must allow.
 */
final class SegmentCommitter implements Committer<Commit> {
  private final Target target;

  SegmentCommitter(Target target) {
    this.target = target;
  }

  @Override
  public void commit(Collection<CommitRequest<Commit>> requests) throws IOException {
    for (CommitRequest<Commit> request : requests) {
      target.publish(request.getCommittable());
    }
  }

  @Override
  public void close() {}
}
