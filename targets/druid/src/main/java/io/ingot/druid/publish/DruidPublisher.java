package io.ingot.druid.publish;

import io.ingot.sink.commit.CommitLog;
import io.ingot.sink.commit.Outcome;
import io.ingot.sink.commit.Publisher;
import java.io.IOException;

/** What the ways to commit to Druid share, with a server or without. */
public interface DruidPublisher extends Publisher {
  @Override
  default void afterCommit(CommitLog log, Outcome outcome) throws IOException {
    Descriptors.writeAll(log.folder(), outcome.receipt());
  }
}
