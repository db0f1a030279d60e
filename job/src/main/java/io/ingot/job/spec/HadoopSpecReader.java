package io.ingot.job.spec;

import io.ingot.core.spec.SpecNode;
import io.ingot.job.parse.InputFormat;
import io.ingot.job.parse.ReadSpec;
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

  static JobSpec read(SpecNode spec, SpecContext context) {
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
    InputFormat format = ParserReader.NO_FILES;
    if (input.needsFormat()) {
      format =
          ParserReader.forFiles(
              dataSchema.require("parser"), inputs.parserType(), destination.jobProperties());
      inputs.checkAgrees(format);
    } else {
      ParserReader.ignore(dataSchema.get("parser"));
    }
    ReadSpec read =
        data.readSpec(
            format,
            null,
            PartitionsReader.read(tuning.get("partitionsSpec"), data.schema, data.time),
            data.badRowLimit(true));
    return data.jobSpec(
        read, false, input, DestinationReader.intent(io, tuning, data.bucketing), destination);
  }
}
