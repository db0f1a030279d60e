package io.ingot.job.spec;

import io.ingot.core.Messages;
import io.ingot.core.Nearest;
import io.ingot.core.partition.Partitioning;
import io.ingot.core.schema.Dimension;
import io.ingot.core.schema.Schema;
import io.ingot.core.spec.SpecNode;
import java.util.List;

/** Reads {@code partitionsSpec}. */
final class PartitionsReader {
  private static final List<String> TYPES =
      List.of("hashed", "single_dim", "dimension", "range", "none");

  /** Segments are sized from an estimate, so they aim below the spec's maximum. */
  private static final double SHARE_OF_MAXIMUM = 0.95;

  private PartitionsReader() {}

  /** Any even spread, for numbered shards. */
  static Partitioning dynamic(SpecNode spec) {
    spec.ignore("maxTotalRows", "numShards", "partitionDimensions");
    int most =
        Math.max(
            size(spec.get("maxRowsPerSegment"), Integer.MAX_VALUE),
            size(spec.get("targetPartitionSize"), Integer.MAX_VALUE));
    return new Partitioning(
        Partitioning.Kind.HASHED,
        List.of(),
        0,
        (int) Math.ceil((most > 0 ? most : Partitioning.DEFAULT_TARGET_ROWS) * SHARE_OF_MAXIMUM));
  }

  static Partitioning hashed(SpecNode spec, Schema schema) {
    return read(spec, "hashed", schema);
  }

  static Partitioning read(SpecNode spec, Schema schema) {
    return read(spec, spec.get("type").choice("hashed", TYPES), schema);
  }

  private static Partitioning read(SpecNode spec, String type, Schema schema) {
    int target =
        Math.max(
            size(spec.get("targetRowsPerSegment"), Integer.MAX_VALUE),
            size(spec.get("targetPartitionSize"), Integer.MAX_VALUE));
    int most = size(spec.get("maxRowsPerSegment"), Integer.MAX_VALUE);
    if (type.equals("hashed") || type.equals("none")) {
      spec.get("partitionFunction").choice("murmur3_32_abs", List.of("murmur3_32_abs"));
      int shards = size(spec.get("numShards"), Partitioning.MOST_SHARDS);
      if (shards > 0 && (target > 0 || most > 0)) {
        throw spec.error("sets both numShards and a number of rows; keep one");
      }
      return new Partitioning(
          Partitioning.Kind.HASHED,
          dimensions(spec.get("partitionDimensions").list(), schema),
          shards,
          target > 0 ? target : most > 0 ? most : Partitioning.DEFAULT_TARGET_ROWS);
    }
    spec.ignore("assumeGrouped");
    most = Math.max(most, size(spec.get("maxPartitionSize"), Integer.MAX_VALUE));
    // In Druid a range's maximum is one and a half times its target.
    int rows =
        target > 0
            ? target
            : most > 0 ? (int) Math.max(1, most * 2L / 3) : Partitioning.DEFAULT_TARGET_ROWS;
    if (type.equals("range")) {
      List<String> dimensions = dimensions(spec.require("partitionDimensions").list(), schema);
      if (dimensions.isEmpty()) {
        throw spec.get("partitionDimensions").error("is empty");
      }
      return new Partitioning(Partitioning.Kind.RANGE, dimensions, 0, rows);
    }
    return new Partitioning(Partitioning.Kind.SINGLE_DIM, singleDimension(spec, schema), 0, rows);
  }

  private static List<String> singleDimension(SpecNode spec, Schema schema) {
    SpecNode named = spec.get("partitionDimension");
    if (named.exists() || schema.dimensions().isEmpty()) {
      return dimensions(List.of(spec.require("partitionDimension")), schema);
    }
    String first = schema.dimensions().get(0).name();
    named.warn("is missing, so the first dimension, " + Messages.quote(first) + ", is used");
    return List.of(first);
  }

  /** A positive number, or 0 where the spec has none or says -1. */
  private static int size(SpecNode node, int most) {
    return node.text("-1").trim().equals("-1") ? 0 : node.number(0, 1, most);
  }

  static List<String> dimensions(List<SpecNode> nodes, Schema schema) {
    for (SpecNode node : nodes) {
      if (schema.indexOf(node.text()) < 0 && !schema.discovers(node.text())) {
        throw node.error(
            Messages.quote(node.text())
                + " is not a dimension"
                + Nearest.hint(
                    "dimension",
                    node.text(),
                    schema.dimensions().stream().map(Dimension::name).toList()));
      }
    }
    return nodes.stream().map(SpecNode::text).toList();
  }
}
