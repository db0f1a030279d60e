package io.ingot.druid.publish;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.RangeSet;
import io.ingot.core.IngotException;
import io.ingot.core.time.Bucketing;
import io.ingot.druid.record.CommitRecord;
import io.ingot.druid.record.Intent;
import io.ingot.druid.record.Run;
import io.ingot.druid.record.StagedSegment;
import io.ingot.sink.Ending;
import io.ingot.sink.storage.Location;
import java.io.IOException;
import java.util.List;
import org.apache.druid.java.util.common.Intervals;
import org.joda.time.Interval;

/**
 * A batch has one commit.
 *
 * @param views how the views of this datasource are cut
 */
public record BatchLedger(
    Run run,
    String dataSource,
    Intent intent,
    Publisher publisher,
    List<Bucketing> views,
    Ending ending)
    implements Ledger {
  @Override
  public void finish(long sequence) throws IOException {
    ending.afterCommit();
  }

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
    CommitRecord record = new CommitRecord(dataSource, intent, segments);
    for (Bucketing view : intent.append() ? List.<Bucketing>of() : views) {
      checkViewWillAgree(record, view);
    }
    publisher.publish(run, record);
  }

  /**
   * A view's segment is replaced whole, so no old rows may stay beside the new ones in the base.
   */
  private void checkViewWillAgree(CommitRecord record, Bucketing view) throws IOException {
    RangeSet<Long> kept =
        Spans.of(
            Bucketing.uniform(
                    requireNonNull(view.segmentGranularity()),
                    view.queryGranularity(),
                    record.intervals())
                .intervals());
    kept.removeAll(Spans.of(record.intervals()));
    List<Interval> gaps =
        kept.asRanges().stream()
            .map(gap -> Intervals.utc(gap.lowerEndpoint(), gap.upperEndpoint()))
            .toList();
    List<Timeline.Slice> old =
        gaps.isEmpty() ? List.of() : new Timeline(publisher.used(folder(), gaps)).visible(gaps);
    if (!old.isEmpty()) {
      throw new IngotException(
          "the input has no rows for "
              + old.get(0).interval()
              + ", so "
              + dataSource
              + " would keep its old rows there and a view would lose them; add the missing input, or set dropExisting");
    }
  }
}
