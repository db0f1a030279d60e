package io.ingot.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.ingot.acceptance.harness.Job;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Sums and values that Pinot's and Hive's columns are too narrow for. */
class ColumnLimitsTest {
  private static final String SUM = "{type: 'longSum', name: 'sum', fieldName: 'n'}";

  @TempDir Path folder;

  private List<String> stored() {
    JsonNode rows =
        Job.command(folder, "inspect", "out", "--json", "--rows=10")
            .report()
            .at("/tables/0/firstRows");
    return rows.valueStream()
        .map(row -> row.path("d").asText() + " " + row.path("sum").asText())
        .toList();
  }

  @Test
  void forPinotASumIsSplitAndWhatCannotFitIsABadValue() throws IOException {
    Job job =
        new Job(folder)
            .metrics(SUM)
            .set("tuning", "ignoreInvalidRows: true")
            .set(
                "task",
                """
                target: {type: 'pinot',
                  schema: {schemaName: 'events', dimensionFieldSpecs: [{name: 'd', dataType: 'INT', defaultNullValue: -1}],
                    metricFieldSpecs: [{name: 'sum', dataType: 'INT'}],
                    dateTimeFieldSpecs: [{name: 'ts', dataType: 'LONG', format: '1:MILLISECONDS:EPOCH', granularity: '1:DAYS'}]},
                  tableConfig: {tableName: 'events', tableType: 'OFFLINE', segmentsConfig: {timeColumnName: 'ts'},
                    tableIndexConfig: {}, tenants: {}, metadata: {}}}""")
            .rows(
                "d: 1, n: 2000000000",
                "d: 1, n: 2000000001",
                "d: 1, n: 3000000000",
                "d: 'text', n: 1",
                "d: [2, 3], n: 2",
                "ts: '2200-01-01', d: 4, n: 4");

    job.run().report();

    assertThat(stored()).containsExactlyInAnyOrder("1 2000000001", "1 2000000000", "-1 3");
    assertThat(Files.readString(job.files(".*\\.jsonl").get(0)))
        .hasLineCount(4)
        .contains("3000000000", "text", "several values", "1971 to 2070");
  }

  @Test
  void forHiveASumIsSplit() throws IOException {
    new Job(folder)
        .metrics(SUM)
        .set("task", "target: {type: 'hive', partitionedBy: ['day']}")
        .rows("d: 'a', n: 9000000000000000000", "d: 'a', n: 9000000000000000000")
        .run()
        .report();

    assertThat(stored()).containsExactly("a 9000000000000000000", "a 9000000000000000000");
  }
}
