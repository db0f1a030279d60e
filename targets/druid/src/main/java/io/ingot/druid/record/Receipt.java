package io.ingot.druid.record;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;

/**
 * Says that a commit has landed. Its absence proves nothing: the writer may have died just before.
 *
 * @param target where it landed
 * @param commit the id of its record
 * @param segments the descriptors, as the target has them
 * @param replaced the ids of the segments that it hides, wholly or in part
 */
public record Receipt(
    String target, String commit, List<ObjectNode> segments, List<String> replaced) {}
