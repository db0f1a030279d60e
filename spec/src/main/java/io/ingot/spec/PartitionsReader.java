package io.ingot.spec;

import io.ingot.core.Messages;
import io.ingot.core.Nearest;
import io.ingot.core.partition.Partitioning;
import io.ingot.core.schema.Dimension;
import io.ingot.core.schema.Schema;
import io.ingot.core.spec.SpecNode;
import io.ingot.core.time.TimeColumn;
import java.util.ArrayList;
import java.util.List;

/** Reads {@code partitionsSpec}. */
final class PartitionsReader {
  private static final List<String> TYPES =
      List.of("hashed", "single_dim", "dimension", "range", "none");

  /** Segments are sized from an estimate, so they aim below the spec's maximum. */
  private static final double SHARE_OF_MAXIMUM = 0.95;

  private final Schema schema;
  private final TimeColumn time;

  private PartitionsReader(Schema schema, TimeColumn time) {
    this.schema = schema;
    this.time = time;
  }

  /** Any even spread, for numbered shards. */
  static Partitioning dynamic(SpecNode spec) {
    spec.ignore("maxTotalRows", "numShards", "partitionDimensions");
    int most = Math.max(rows(spec, "maxRowsPerSegment"), rows(spec, "targetPartitionSize"));
    return new Partitioning(
        Partitioning.Kind.HASHED,
        List.of(),
        0,
        (int) Math.ceil((most > 0 ? most : Partitioning.DEFAULT_TARGET_ROWS) * SHARE_OF_MAXIMUM));
  }

  static Partitioning hashed(SpecNode spec, Schema schema, TimeColumn time) {
    return new PartitionsReader(schema, time).read(spec, "hashed");
  }

  static Partitioning read(SpecNode spec, Schema schema, TimeColumn time) {
    return new PartitionsReader(schema, time).read(spec, spec.get("type").choice("hashed", TYPES));
  }

  private Partitioning read(SpecNode spec, String type) {
    int target = Math.max(rows(spec, "targetRowsPerSegment"), rows(spec, "targetPartitionSize"));
    int most = rows(spec, "maxRowsPerSegment");
    if (type.equals("hashed") || type.equals("none")) {
      spec.get("partitionFunction").choice("murmur3_32_abs", List.of("murmur3_32_abs"));
      int shards = size(spec.get("numShards"), Partitioning.MAX_SHARDS);
      if (shards > 0 && (target > 0 || most > 0)) {
        throw spec.error("sets both numShards and a number of rows; keep one");
      }
      return by(
          Partitioning.Kind.HASHED,
          spec.get("partitionDimensions").list(),
          shards,
          target > 0 ? target : most > 0 ? most : Partitioning.DEFAULT_TARGET_ROWS);
    }
    spec.ignore("assumeGrouped");
    most = Math.max(most, rows(spec, "maxPartitionSize"));
    // In Druid a range's maximum is one and a half times its target.
    int rows =
        target > 0
            ? target
            : most > 0 ? (int) Math.max(1, most * 2L / 3) : Partitioning.DEFAULT_TARGET_ROWS;
    if (type.equals("range")) {
      List<SpecNode> dimensions = spec.require("partitionDimensions").list();
      if (dimensions.isEmpty()) {
        throw spec.get("partitionDimensions").error("is empty");
      }
      return by(Partitioning.Kind.RANGE, dimensions, 0, rows);
    }
    SpecNode named = spec.get("partitionDimension");
    if (named.exists() || schema.dimensions().isEmpty()) {
      return by(Partitioning.Kind.SINGLE_DIM, List.of(spec.require("partitionDimension")), 0, rows);
    }
    String first = schema.dimensions().get(0).name();
    named.warn("is missing, so the first dimension, " + Messages.quote(first) + ", is used");
    return new Partitioning(Partitioning.Kind.SINGLE_DIM, List.of(first), 0, rows);
  }

  /**
   * Druid also partitions by input fields that it does not store. Rows are placed after rollup
   * here, when such a field is gone, so they are spread by their whole key, which Druid never
   * prunes by.
   */
  private Partitioning by(Partitioning.Kind kind, List<SpecNode> nodes, int shards, int rows) {
    List<String> columns = new ArrayList<>();
    for (SpecNode node : nodes) {
      String name = node.text();
      if (isDimension(name, schema)) {
        columns.add(name);
      } else if (name.equals(Schema.TIME_COLUMN) || name.equals(time.column())) {
        columns.add(Schema.TIME_COLUMN);
      } else if (schema.dimensions().stream()
          .anyMatch(listed -> listed.name().strip().equalsIgnoreCase(name.strip()))) {
        throw node.error(noDimension(name, schema));
      } else {
        node.warn(
            noDimension(name, schema) + ". Rows are spread evenly, and queries skip no shard");
      }
    }
    return columns.size() == nodes.size()
        ? new Partitioning(kind, columns, shards, rows)
        : new Partitioning(Partitioning.Kind.HASHED, List.of(), shards, rows);
  }

  private static int rows(SpecNode spec, String key) {
    return size(spec.get(key), Integer.MAX_VALUE);
  }

  /** A positive number, or 0 where the spec has none or says -1. */
  private static int size(SpecNode node, int most) {
    return node.text("-1").trim().equals("-1") ? 0 : node.number(0, 1, most);
  }

  static boolean isDimension(String name, Schema schema) {
    return schema.indexOf(name) >= 0 || schema.discovers(name);
  }

  static String noDimension(String name, Schema schema) {
    return Messages.quote(name)
        + " is not a dimension"
        + Nearest.hint(
            "dimension", name, schema.dimensions().stream().map(Dimension::name).toList());
  }
}
