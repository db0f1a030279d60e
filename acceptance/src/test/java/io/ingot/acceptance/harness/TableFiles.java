package io.ingot.acceptance.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BinaryNode;
import com.google.common.collect.Lists;
import io.ingot.orc.OrcFiles;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;
import org.apache.hadoop.hive.common.type.HiveDecimal;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DecimalColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DoubleColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ListColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.StructColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.TypeDescription;
import org.apache.orc.Writer;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;

/** Writes Parquet with DuckDB, and ORC and Avro with their own libraries, all in small blocks. */
public final class TableFiles {
  private TableFiles() {}

  public static void duckDb(String sql) throws SQLException {
    try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = connection.createStatement()) {
      statement.execute("SET autoinstall_known_extensions = false; " + sql);
    }
  }

  public static void parquet(Path json, Path file) throws SQLException {
    duckDb(
        "COPY (FROM read_json('"
            + json
            + "')) TO '"
            + file
            + "' (FORMAT parquet, ROW_GROUP_SIZE 2048)");
  }

  /** Writes one row with Parquet's own library, which has types that DuckDB lacks. */
  public static void parquet(Path file, Group row) throws IOException {
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(new LocalOutputFile(file))
            .withWriteMode(ParquetFileWriter.Mode.OVERWRITE)
            .withType((MessageType) row.getType())
            .build()) {
      writer.write(row);
    }
  }

  /** From Avro's own JSON encoding. */
  public static byte[] avroMessage(Schema schema, String json) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    Encoder out = EncoderFactory.get().directBinaryEncoder(bytes, null);
    new GenericDatumWriter<>(schema)
        .write(
            new GenericDatumReader<>(schema)
                .read(null, DecoderFactory.get().jsonDecoder(schema, Json.parse(json).toString())),
            out);
    return bytes.toByteArray();
  }

  public static void avro(String schemaJson, List<String> rows, Path file) throws IOException {
    Schema schema = new Schema.Parser().parse(Json.parse(schemaJson).toString());
    try (DataFileWriter<Object> writer = new DataFileWriter<>(new GenericDatumWriter<>(schema))) {
      writer
          .setCodec(CodecFactory.snappyCodec())
          .setSyncInterval(2000)
          .create(schema, file.toFile());
      for (String row : rows) {
        writer.appendEncoded(ByteBuffer.wrap(avroMessage(schema, row)));
      }
    }
  }

  public static void orc(String type, List<JsonNode> rows, Path file) throws IOException {
    TypeDescription schema = TypeDescription.fromString(type);
    try (Writer writer =
        OrcFiles.create(Files.newOutputStream(file), OrcFiles.options().setSchema(schema))) {
      for (List<JsonNode> stripe : Lists.partition(rows, 1000)) {
        VectorizedRowBatch batch = schema.createRowBatch();
        for (JsonNode row : stripe) {
          set(schema, new StructColumnVector(batch.getMaxSize(), batch.cols), batch.size++, row);
        }
        writer.addRowBatch(batch);
        writer.writeIntermediateFooter();
      }
    }
  }

  private static void set(TypeDescription type, ColumnVector column, int at, JsonNode value) {
    if (value.isNull() || value.isMissingNode()) {
      column.noNulls = false;
      column.isNull[at] = true;
    } else if (column instanceof LongColumnVector longs) {
      longs.vector[at] =
          value.isTextual() ? LocalDate.parse(value.asText()).toEpochDay() : value.asLong();
    } else if (column instanceof DoubleColumnVector doubles) {
      doubles.vector[at] = value.asDouble();
    } else if (column instanceof BytesColumnVector bytes) {
      bytes.setVal(
          at, value instanceof BinaryNode raw ? raw.binaryValue() : value.asText().getBytes(UTF_8));
    } else if (column instanceof DecimalColumnVector decimals) {
      decimals.set(at, HiveDecimal.create(value.asText()));
    } else if (column instanceof TimestampColumnVector times) {
      times.set(at, Timestamp.from(Instant.parse(value.asText())));
    } else if (column instanceof ListColumnVector list) {
      list.offsets[at] = list.childCount;
      list.lengths[at] = value.size();
      list.child.ensureSize(list.childCount + value.size(), true);
      value.forEach(
          element -> set(type.getChildren().get(0), list.child, list.childCount++, element));
    } else {
      for (int i = 0; i < type.getChildren().size(); i++) {
        set(
            type.getChildren().get(i),
            ((StructColumnVector) column).fields[i],
            at,
            value.path(type.getFieldNames().get(i)));
      }
    }
  }
}
