package io.ingot.druid.publish;

import com.fasterxml.jackson.databind.JsonNode;
import io.ingot.core.IngotException;
import io.ingot.druid.record.CommitRecord;
import io.ingot.druid.record.Intent;
import io.ingot.sink.retry.Backoff;
import io.ingot.sink.storage.Location;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.function.Consumer;
import org.joda.time.Interval;

/**
 * A live Druid's list of segments, reached through its Overlord or its database. An IOException
 * from here may pass and is tried again; an {@link IngotException} is final.
 */
public interface Catalog extends Serializable {

  /** Names it, with no secret in it. */
  String address();

  /** Fails unless it can be reached, lets Ingot in, and can make such a commit. */
  void check(String dataSource, Intent intent) throws IOException;

  /** Once this returns, no earlier try of the job can still commit. */
  void fence(String dataSource, String job) throws IOException;

  /** The descriptors of the used segments that overlap some intervals, hidden ones included. */
  List<JsonNode> used(String dataSource, List<Interval> intervals) throws IOException;

  /** The descriptors of the unused segments inside an interval. */
  List<JsonNode> unused(String dataSource, Interval interval) throws IOException;

  /** Starts one try at a commit, and fences all others of the job. */
  Session open(String dataSource, String job) throws IOException;

  /** One try. Closing it gives up its locks. */
  interface Session extends AutoCloseable {
    /**
     * Commits a record's files in one transaction.
     *
     * @param waiting paces the wait for a lock
     * @param replaced hears, before the commit is sent, which segments it will hide
     */
    void commit(
        Location folder, CommitRecord record, Backoff waiting, Consumer<List<String>> replaced)
        throws IOException;

    @Override
    void close();
  }
}
