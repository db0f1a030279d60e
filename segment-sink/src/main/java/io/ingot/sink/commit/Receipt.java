package io.ingot.sink.commit;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;

/**
 * Says that a commit has landed. A missing receipt proves nothing, because the job may have died
 * just before it could write one.
 *
 * @param target the address where the commit landed
 * @param commit the id of its record
 * @param millis when it was seen to have landed
 * @param segments the target's own descriptions of what it took, if it makes any
 * @param replaced the target's names for what the commit hides, wholly or in part
 * @param unchanged how many of the files the target had already
 */
public record Receipt(
    String target,
    String commit,
    long millis,
    List<ObjectNode> segments,
    List<String> replaced,
    int unchanged) {
  public static Receipt of(
      String target, CommitRecord record, List<ObjectNode> segments, int unchanged) {
    return new Receipt(
        target, record.id(), System.currentTimeMillis(), segments, List.of(), unchanged);
  }

  Receipt replacing(List<String> names) {
    return new Receipt(target, commit, millis, segments, names, unchanged);
  }
}
