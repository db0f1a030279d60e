package io.ingot.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.primitives.Longs;
import io.ingot.acceptance.harness.BareReader;
import io.ingot.acceptance.harness.Job;
import io.ingot.acceptance.harness.Json;
import io.ingot.acceptance.harness.TableFiles;
import io.ingot.cli.sample.Sample;
import io.ingot.input.file.FileSplit;
import io.ingot.input.format.InputPart;
import io.ingot.input.row.RowSpec;
import io.ingot.io.storage.Location;
import io.ingot.job.plan.BatchInput;
import io.ingot.job.plan.IngestPlan;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.avro.util.Utf8;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The values that the types of Parquet, ORC and Avro become. */
class BinaryTypesTest {
  @TempDir Path folder;

  /** Reads the file {@code row} with no Flink. Its time is in {@code ts}. */
  private Sample sample(String format, String timeFormat, String dimensions, String transforms)
      throws IOException {
    new Job(folder)
        .dimensions(dimensions)
        .metrics("")
        .set("parse", "timestampSpec: {column: 'ts', format: '" + timeFormat + "'}")
        .set("data", "transformSpec: {transforms: [" + transforms + "]}")
        .nativeSpec("type: 'local', files: ['row']", "type: '" + format + "'")
        .writeSpec();
    return sample();
  }

  private Sample sample() throws IOException {
    IngestPlan plan = BareReader.spec(folder.resolve("spec.json"));
    RowSpec spec = plan.rows();
    FileSplit file = FileSplit.of(Location.of(folder.resolve("row")).entry(), false);
    return Sample.ofFiles(
        spec,
        List.of(new InputPart(((BatchInput) plan.mode()).format(), spec, List.of(file))),
        folder);
  }

  private static void assertRow(Sample sample, String expected) {
    assertThat(sample.firstRows()).hasSize(1);
    assertThat(Json.parse(Json.of(sample.firstRows().get(0)).toString()).properties())
        .containsAll(
            Json.parse("{__time: '2024-03-01T01:00:00.000Z', " + expected + "}").properties());
  }

  @Test
  void avroTimesAreTheirStoredNumbersToAllButTheTimestampSpec() throws Exception {
    TableFiles.avro(
        """
        {type: 'record', name: 'r', fields: [{name: 'ts', type: {type: 'long', logicalType: 'timestamp-micros'}},
          {name: 'day', type: {type: 'int', logicalType: 'date'}},
          {name: 'all', type: {type: 'array', items: {type: 'long', logicalType: 'timestamp-nanos'}}}]}""",
        List.of("{ts: 1709254800000000, day: 19783, all: [1709254800000000001, 2]}"),
        folder.resolve("row"));
    for (String format : List.of("auto", "micro", "iso", "yyyy-MM-dd")) {
      assertRow(
          sample(
              "avro_ocf",
              format,
              "'day', 'all', 'millis'",
              "{type: 'expression', name: 'millis', expression: 'ts / 1000'}"),
          "day: '19783', all: ['1709254800000000001', '2'], millis: '1709254800000'");
    }
  }

  @Test
  void parquetsTimesAndDecimalsAreDruids() throws Exception {
    MessageType type =
        MessageTypeParser.parseMessageType(
            """
        message m { required int64 ts (TIMESTAMP(NANOS,true)); required int64 micros (TIMESTAMP(MICROS,true));
          required int64 clock (TIME(MICROS,true)); repeated int64 clocks (TIME(NANOS,true));
          required int32 price (DECIMAL(5,2)); required binary short (DECIMAL(18,2)); required binary exact (DECIMAL(18,2)); }""");
    TableFiles.parquet(
        folder.resolve("row"),
        new SimpleGroup(type)
            .append("ts", 1_709_254_800_000_000_001L)
            .append("micros", 1_709_254_800_000_999L)
            .append("clock", 1_500L)
            .append("clocks", 7L)
            .append("clocks", 8L)
            .append("price", 1230)
            .append("short", Binary.fromConstantByteArray(Longs.toByteArray(2000)))
            .append(
                "exact",
                Binary.fromConstantByteArray(Longs.toByteArray(123_456_789_012_345_678L))));
    assertRow(
        sample(
            "parquet",
            "nano",
            "'nanos', 'micros', 'clock', 'clocks', 'price', 'short', 'exact', 'twice'",
            "{type: 'expression', name: 'nanos', expression: 'ts'}, {type: 'expression', name: 'twice', expression: 'price * 2'}"),
        "nanos: '1709254800000000001', micros: '1709254800000', clock: '1500', clocks: ['7', '8'], price: '12.30', short: '20.0', exact: '1234567890123456.78', twice: '24.6'");
  }

  @Test
  void theParserParquetAvroGivesAvrosUnits() throws Exception {
    MessageType type =
        MessageTypeParser.parseMessageType(
            "message m { required int64 ts (TIMESTAMP(MICROS,true)); required int32 day (DATE); }");
    TableFiles.parquet(
        folder.resolve("row"),
        new SimpleGroup(type).append("ts", 1_709_254_800_000_999L).append("day", 19_783));
    new Job(folder)
        .set("parser", "type: 'parquet-avro'")
        .set("parse", "format: 'avro'")
        .dimensions("'day', 'ts'")
        .writeSpec();
    assertRow(sample(), "day: '19783', ts: '1709254800000999'");
  }

  @Test
  void orcsDatesAndDecimalsHaveDruidsTextUnlessThatLosesDigits() throws Exception {
    TableFiles.orc(
        "struct<ts:timestamp,day:date,price:decimal(38,10),exact:decimal(38,2),all:array<decimal(5,2)>>",
        Json.list(
            "{ts: '2024-03-01T01:00:00Z', day: '1969-12-31', price: '20', exact: '1234567890123456.78', all: ['1.5', '2']}"),
        folder.resolve("row"));
    assertRow(
        sample(
            "orc",
            "auto",
            "'day', 'price', 'exact', 'all', 'millis'",
            "{type: 'expression', name: 'millis', expression: 'ts'}"),
        "day: '1969-12-31T00:00:00.000Z', price: '20.0', exact: '1234567890123456.78', all: ['1.5', '2.0'], millis: '1709254800000'");
  }

  @Test
  void aStringThatIsNotUtf8SpoilsOnlyItself() throws Exception {
    byte[] latin1 = {'c', 'a', 'f', (byte) 0xE9};
    Group group =
        new SimpleGroup(
                MessageTypeParser.parseMessageType(
                    "message m { required int64 ts; required binary d (STRING); required binary e (STRING); }"))
            .append("ts", 1_709_254_800_000L)
            .append("d", Binary.fromConstantByteArray(latin1))
            .append("e", "fine");
    TableFiles.parquet(folder.resolve("row"), group);
    assertOnlyDIsSpoiled("parquet");

    Schema schema =
        SchemaBuilder.record("r")
            .fields()
            .requiredLong("ts")
            .requiredString("d")
            .requiredString("e")
            .endRecord();
    try (DataFileWriter<Object> writer = new DataFileWriter<>(new GenericDatumWriter<>(schema))) {
      writer
          .create(schema, folder.resolve("row").toFile())
          .append(
              new GenericRecordBuilder(schema)
                  .set("ts", 1_709_254_800_000L)
                  .set("d", new Utf8(latin1))
                  .set("e", "fine")
                  .build());
    }
    assertOnlyDIsSpoiled("avro_ocf");

    TableFiles.orc(
        "struct<ts:bigint,d:string,e:string>",
        List.of(((ObjectNode) Json.parse("{ts: 1709254800000, e: 'fine'}")).put("d", latin1)),
        folder.resolve("row"));
    assertOnlyDIsSpoiled("orc");
  }

  private void assertOnlyDIsSpoiled(String format) throws IOException {
    Sample spoiled = sample(format, "auto", "'d', 'e'", "");
    assertRow(spoiled, "d: null, e: 'fine'");
    assertThat(spoiled.firstRejects())
        .singleElement()
        .satisfies(
            reject -> {
              assertThat(reject.kept()).isTrue();
              assertThat(reject.reason()).contains("\"d\" is not valid UTF-8");
            });
    assertThat(sample(format, "auto", "'e'", "").firstRejects()).isEmpty();
  }
}
