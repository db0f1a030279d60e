package io.ingot.spec;

import io.ingot.core.spec.SpecNode;
import io.ingot.input.row.RowSpec;
import io.ingot.job.plan.BatchInput;
import io.ingot.job.plan.Destination;
import io.ingot.job.plan.IngestPlan;
import java.util.List;

/** Reads an {@code index_hadoop} spec. */
final class HadoopSpecReader {
  /** They tune Hadoop's memory, spills and housekeeping, and no row depends on them. */
  private static final String[] HADOOP_TUNING = {
    "workingPath",
    "indexSpecForIntermediatePersists",
    "appendableIndexSpec",
    "maxRowsInMemory",
    "maxBytesInMemory",
    "useMaxMemoryEstimates",
    "leaveIntermediate",
    "cleanupOnFailure",
    "overwriteFiles",
    "combineText",
    "useCombiner",
    "rowFlushBoundary",
    "numBackgroundPersistThreads",
    "useExplicitVersion",
    "allowedHadoopPrefix",
    "logParseExceptions",
    "useYarnRMJobStatusFallback",
    "awaitSegmentAvailabilityTimeoutMillis",
    "determinePartitionsSamplingFactor"
  };

  private HadoopSpecReader() {}

  static IngestPlan read(SpecNode spec, SpecContext context) {
    SpecNode io = spec.require("ioConfig");
    SpecNode tuning = spec.get("tuningConfig");
    io.get("type").choice("hadoop", List.of("hadoop"));
    tuning.get("type").choice("hadoop", List.of("hadoop"));
    tuning.ignore(HADOOP_TUNING);
    if (tuning.get("shardSpecs").json().size() > 0) {
      throw tuning.get("shardSpecs").error("is not supported; use partitionsSpec");
    }
    DataSchemaReader data = new DataSchemaReader(spec, context);
    SpecNode dataSchema = spec.get("dataSchema");
    InputReader inputs =
        new InputReader(data.bucketing, dataSchema.json().path("transformSpec"), context);
    BatchInput input = inputs.read(io.require("inputSpec"));
    Destination destination = DestinationReader.read(spec);
    if (input.needsFormat()) {
      SpecNode parser = dataSchema.require("parser");
      String type = FormatReader.parserType(parser, inputs.parserType());
      input =
          input.readAs(
              FormatReader.ofFileParser(parser, type, destination.jobProperties(), context));
      inputs.checkAgrees(type);
    } else {
      FormatReader.ignoreParser(dataSchema.get("parser"));
    }
    RowSpec read =
        data.rowSpec(
            PartitionsReader.read(tuning.get("partitionsSpec"), data.schema, data.time),
            data.badRowLimit(true));
    return data.plan(
        read, false, input, DestinationReader.intent(io, tuning, data.bucketing), destination);
  }
}
