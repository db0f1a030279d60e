package io.ingot.job.spec;

import com.fasterxml.jackson.core.JsonParser;
import io.ingot.core.Messages;
import io.ingot.core.spec.SpecNode;
import io.ingot.core.time.Bucketing;
import io.ingot.core.time.TimeColumn;
import io.ingot.core.time.TimestampReader;
import io.ingot.job.parse.Flattener;
import io.ingot.job.parse.InputFormat;
import io.ingot.job.source.FileLayout;
import io.ingot.job.source.Framing;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;
import org.joda.time.DateTime;

/** Reads the format and the timestamp of a {@code parseSpec} or an {@code inputFormat}. */
final class FormatReader {
  private static final Pattern PLAIN_PATH = Pattern.compile("\\$(\\.[A-Za-z_]\\w*+)++");
  private static final List<String> FEATURES =
      Arrays.stream(JsonParser.Feature.values()).map(Enum::name).toList();

  static final List<String> TEXT = List.of("json", "csv", "tsv", "regex");

  private FormatReader() {}

  /** The {@code inputFormat} of Kafka's records. */
  static InputFormat forRecords(SpecNode spec, SpecContext context) {
    String type = type(spec, "avro_stream", "protobuf");
    return TEXT.contains(type)
        ? withoutHeader(spec, text(spec, type, spec.get("encoding"), false))
        : MessageFormatReader.read(type, spec, flattening(spec), context);
  }

  /** The {@code inputFormat} of files. */
  static InputFormat forFiles(SpecNode spec) {
    String type = type(spec, "parquet", "orc", "avro_ocf");
    return switch (type) {
      case "parquet" ->
          new InputFormat.Parquet(flattening(spec), spec.get("binaryAsString").flag(false), false);
      case "orc" -> new InputFormat.Orc(flattening(spec), spec.get("binaryAsString").flag(false));
      case "avro_ocf" ->
          new InputFormat.Avro(
              flattening(spec),
              spec.get("binaryAsString").flag(false),
              spec.get("extractUnionsByType").flag(false),
              spec.get("schema").exists()
                  ? MessageFormatReader.avroSchema(spec.get("schema"))
                  : null,
              Map.of(),
              null);
      default -> text(spec, type, spec.get("encoding"), false);
    };
  }

  private static String type(SpecNode spec, String... binary) {
    return spec.require("type")
        .choice("", Stream.concat(TEXT.stream(), Stream.of(binary)).toList());
  }

  static InputFormat withoutHeader(SpecNode spec, InputFormat.Text format) {
    if (format.layout().hasHeader() || format.layout().skipRows() > 0) {
      throw spec.error("cannot have header rows in a topic; list the columns");
    }
    return format;
  }

  static InputFormat.Text text(SpecNode spec, String type, SpecNode encoding, boolean isParseSpec) {
    spec.ignore("assumeNewlineDelimited", "useJsonNodeReader");
    String charset = charset(encoding);
    return switch (type) {
      case "json" -> json(spec, charset);
      case "csv" -> delimited(spec, FileLayout.of(Framing.CSV, charset), ",", isParseSpec);
      case "tsv" ->
          delimited(
              spec,
              FileLayout.of(Framing.LINES, charset),
              delimiter(spec.get("delimiter"), "\t"),
              isParseSpec);
      default -> regex(spec, charset);
    };
  }

  private static String charset(SpecNode encoding) {
    String name = encoding.text("UTF-8");
    try {
      return Charset.forName(name).name();
    } catch (IllegalArgumentException e) {
      throw encoding.error(
          Messages.quote(name) + " is no charset that Java knows, such as UTF-16 or windows-1252");
    }
  }

  static TimeColumn timeColumn(SpecNode spec, Bucketing bucketing) {
    SpecNode missing = spec.get("missingValue");
    Long missingValue =
        missing.exists() ? DruidParts.read(missing, DateTime.class).getMillis() : null;
    TimeColumn column =
        new TimeColumn(
            spec.get("column").text("timestamp"), spec.get("format").text("auto"), missingValue);
    spec.get("format").checked(() -> new TimestampReader(column, bucketing));
    return column;
  }

  static InputFormat.Flattening flattening(SpecNode spec) {
    SpecNode flatten = spec.get("flattenSpec");
    Map<String, InputFormat.FlatField> fields = new LinkedHashMap<>();
    for (SpecNode node : flatten.get("fields").list()) {
      InputFormat.FlatField field = flatField(node);
      if (fields.put(field.name(), field) != null) {
        throw node.error("defines " + Messages.quote(field.name()) + " a second time");
      }
    }
    return new InputFormat.Flattening(
        List.copyOf(fields.values()), flatten.get("useFieldDiscovery").flag(true));
  }

  private static InputFormat.Text json(SpecNode spec, String charset) {
    spec.ignore("keepNullColumns");
    SpecNode features = spec.get("featureSpec");
    List<String> enabled =
        FEATURES.stream()
            .filter(name -> features.get(name).flag(false) && !name.equals("AUTO_CLOSE_SOURCE"))
            .toList();
    return new InputFormat.Json(FileLayout.of(Framing.JSON, charset), flattening(spec), enabled);
  }

  private static InputFormat.FlatField flatField(SpecNode node) {
    if (!node.json().isObject()) {
      return new InputFormat.FlatField(node.text(), List.of(node.text()), null, false);
    }
    String name = node.require("name").text();
    String type = node.require("type").choice("", List.of("root", "path", "jq", "tree"));
    node.ignore("expr", "nodes");
    if (type.equals("root") || type.equals("tree")) {
      List<String> keys =
          type.equals("root")
              ? List.of(node.get("expr").text(name))
              : node.require("nodes").texts();
      if (keys.isEmpty()) {
        throw node.get("nodes").error("is empty");
      }
      return new InputFormat.FlatField(name, keys, null, false);
    }
    String expression = node.require("expr").text();
    if (type.equals("path") && PLAIN_PATH.matcher(expression).matches()) {
      return new InputFormat.FlatField(
          name, List.of(expression.substring(2).split("\\.", -1)), null, false);
    }
    node.get("expr").checked(() -> Flattener.compile(expression, type.equals("jq")));
    return new InputFormat.FlatField(name, List.of(), expression, type.equals("jq"));
  }

  private static InputFormat.Text delimited(
      SpecNode spec, FileLayout plain, String delimiter, boolean isParseSpec) {
    boolean findsColumns = spec.get("findColumnsFromHeader").flag(false);
    boolean hasHeader = spec.get("hasHeaderRow").flag(false) || findsColumns;
    Framing framing = plain.framing();
    String listDelimiter = delimiter(spec.get("listDelimiter"), "\u0001");
    if (listDelimiter.equals(delimiter) && framing != Framing.CSV) {
      throw spec.get("listDelimiter").error("is the same as the delimiter");
    }
    List<String> columns = columns(spec.get("columns"));
    if (columns.isEmpty() && !hasHeader) {
      throw spec.get("columns").error("is missing; list the columns, or set hasHeaderRow");
    }
    int skipRows = spec.get("skipHeaderRows").number(0, 0, Integer.MAX_VALUE);
    FileLayout.FirstRow firstRow =
        hasHeader ? FileLayout.FirstRow.HEADER : FileLayout.FirstRow.MODEL;
    // In Druid's inputFormat, hasHeaderRow yields to the columns. Else the header wins.
    boolean headerWins = isParseSpec ? hasHeader : findsColumns;
    return new InputFormat.Delimited(
        new FileLayout(framing, skipRows, firstRow, plain.charset()),
        delimiter,
        listDelimiter,
        headerWins ? List.of() : columns,
        spec.get("tryParseNumbers").flag(false));
  }

  private static String delimiter(SpecNode node, String otherwise) {
    String delimiter = node.text(otherwise);
    if (delimiter.isEmpty() || delimiter.contains("\n")) {
      throw node.error("must not be empty or hold a line feed");
    }
    return delimiter;
  }

  private static List<String> columns(SpecNode node) {
    List<String> columns = node.texts();
    Set<String> seen = new HashSet<>();
    for (String column : columns) {
      if (!seen.add(column)) {
        throw node.error("names " + Messages.quote(column) + " twice");
      }
    }
    return columns;
  }

  private static InputFormat.Text regex(SpecNode spec, String charset) {
    SpecNode pattern = spec.require("pattern");
    pattern.checked(() -> Pattern.compile(pattern.text()));
    String lists =
        spec.get("listDelimiter").exists()
            ? listPattern(delimiter(spec.get("listDelimiter"), ""))
            : null;
    return new InputFormat.Regex(
        FileLayout.of(Framing.LINES, charset), pattern.text(), lists, columns(spec.get("columns")));
  }

  /**
   * Druid takes this delimiter as a pattern. Where that cannot be meant, as with "+" or "|", it is
   * text.
   */
  private static String listPattern(String delimiter) {
    try {
      return delimiter.length() == 1 || Pattern.matches(delimiter, "")
          ? Pattern.quote(delimiter)
          : delimiter;
    } catch (PatternSyntaxException e) {
      return Pattern.quote(delimiter);
    }
  }
}
