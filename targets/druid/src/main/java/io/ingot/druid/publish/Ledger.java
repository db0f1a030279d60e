package io.ingot.druid.publish;

import io.ingot.druid.record.StagedSegment;
import io.ingot.sink.storage.Location;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;

/**
 * Where one job's segments go, and how its commits are kept: as a batch's one, or as a stream's
 * many.
 */
public interface Ledger extends Serializable {

  /** The datasource's folder in deep storage. */
  Location folder();

  /** What makes the names of this job's files its own. */
  String key();

  /** A stream cannot stop for what its data holds, and only ever adds segments. */
  boolean isStream();

  /** See {@link io.ingot.sink.Target#publish}. */
  void commit(long sequence, List<StagedSegment> segments) throws IOException;

  /** See {@link io.ingot.sink.Target#resume}. */
  default void resume(long sequence) throws IOException {}

  /** See {@link io.ingot.sink.Target#lineage}. */
  default String lineage() {
    return "";
  }

  /** See {@link io.ingot.sink.Target#finish}. */
  default void finish(long sequence) throws IOException {}
}
