package io.ingot.druid.publish;

import java.io.Serializable;
import io.ingot.druid.record.CommitRecord;
import io.ingot.druid.record.Intent;
import io.ingot.druid.record.Run;
import io.ingot.druid.record.StagedSegment;
import io.ingot.sink.storage.Location;
import java.io.IOException;
import java.util.List;

/** A batch has one commit. */
public record BatchLedger(Run run, String dataSource, Intent intent, Publisher publisher, Ending ending) implements Ledger {
/** What the job does last. It may be repeated. */
public interface Ending extends Serializable { void afterCommit() throws IOException; }

@Override public void finish(long sequence) throws IOException { ending.afterCommit(); }


  @Override
  public Location folder() {
    return run.folder();
  }

  @Override
  public String key() {
    return run.key();
  }

  @Override
  public boolean isStream() {
    return false;
  }

  @Override
  public void commit(long sequence, List<StagedSegment> segments) throws IOException {
    publisher.publish(run, new CommitRecord(dataSource, intent, segments));
  }
}
