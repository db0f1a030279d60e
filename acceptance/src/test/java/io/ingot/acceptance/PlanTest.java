package io.ingot.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.ingot.acceptance.harness.Job;
import io.ingot.acceptance.harness.SegmentReader;
import io.ingot.core.audit.BadRowLimit;
import io.ingot.core.field.Lookups;
import io.ingot.core.partition.Partitioning;
import io.ingot.core.schema.ColumnType;
import io.ingot.core.schema.Dimension;
import io.ingot.core.schema.Schema;
import io.ingot.core.time.Bucketing;
import io.ingot.core.time.TimeColumn;
import io.ingot.input.chunk.FileLayout;
import io.ingot.input.chunk.Framing;
import io.ingot.input.file.FileSplit;
import io.ingot.input.format.InputFormat;
import io.ingot.input.format.InputPart;
import io.ingot.input.row.FlattenSpec;
import io.ingot.input.row.RowSpec;
import io.ingot.input.text.JsonFormat;
import io.ingot.io.storage.Location;
import io.ingot.job.BatchTables;
import io.ingot.job.Deployment;
import io.ingot.job.IngotJob;
import io.ingot.job.JobInput;
import io.ingot.job.plan.BatchInput;
import io.ingot.job.plan.IngestPlan;
import io.ingot.job.plan.PlanBuilder;
import io.ingot.sink.commit.Intent;
import io.ingot.sink.targets.TargetContext;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A front end other than Druid's specs can describe a job. */
class PlanTest {
  @Test
  void aPlanThatNoSpecMadeRunsAndItsGraphDoesNoIo(@TempDir Path folder) throws Exception {
    Bucketing days = new Bucketing("\"DAY\"", "\"DAY\"", List.of());
    RowSpec rows =
        new RowSpec(
            new TimeColumn("ts", "iso", null),
            Map.of("loud", "upper(d)"),
            null,
            Lookups.NONE,
            new Schema(
                List.of(Dimension.of("loud", ColumnType.STRING)),
                false,
                ColumnType.STRING,
                Set.of(),
                List.of(),
                true),
            days,
            new Partitioning(Partitioning.Kind.HASHED, List.of(), 1, 1),
            BadRowLimit.DEFAULT,
            false);
    InputFormat json =
        new JsonFormat(FileLayout.of(Framing.JSON, "UTF-8"), FlattenSpec.NONE, List.of());
    IngestPlan plan =
        new PlanBuilder(
                "events",
                rows,
                BatchInput.empty().readAs(json),
                Intent.replacing(days.segmentGranularity()))
            .build("a statement", TargetContext.empty());
    new Job(folder).rows("d: 'a'", "d: 'A'", "d: 'b'");
    FileSplit file = FileSplit.of(Location.of(folder.resolve("in/rows.json")).entry(), true);
    Configuration config =
        Configuration.fromMap(
            Map.of(
                "parallelism.default",
                "1",
                "rest.bind-address",
                "127.0.0.1",
                "jobmanager.bind-host",
                "127.0.0.1",
                "taskmanager.bind-host",
                "127.0.0.1"));
    StreamExecutionEnvironment env = StreamExecutionEnvironment.createLocalEnvironment(config);
    BatchTables tables =
        BatchTables.of(
            plan, Location.of(folder.resolve("out/events")), "", config, new Deployment.Cluster());

    IngotJob.alone(env)
        .add(
            plan.rows(),
            JobInput.files(List.of(new InputPart(json, plan.rows(), List.of(file)))),
            tables.output(plan));
    StreamGraph graph = IngotJob.graph(env, "plan");
    assertThat(folder.resolve("out")).doesNotExist();
    tables.start();
    env.execute(graph);

    assertThat(SegmentReader.readAll(folder.resolve("out")).get(0).rows())
        .map(row -> row.path("loud").asText())
        .containsExactly("A", "B");
  }
}
