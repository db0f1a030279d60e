package io.ingot.job.spec;

import io.ingot.core.spec.SpecNode;
import io.ingot.job.parse.AvroFields;
import io.ingot.job.parse.InputFormat;
import java.util.List;
import java.util.Map;

/** Reads {@code dataSchema.parser}, which older specs have in place of an {@code inputFormat}. */
final class ParserReader {
  /** For a spec that reads only segments. */
  static final InputFormat NO_FILES = new InputFormat.Segments(null, null, null, false);

  private ParserReader() {}

  static void ignore(SpecNode parser) {
    parser.ignore("type", "encoding", "binaryAsString");
    parser
        .get("parseSpec")
        .ignore(
            "format",
            "columns",
            "delimiter",
            "listDelimiter",
            "flattenSpec",
            "featureSpec",
            "pattern");
  }

  /** The type is for a parser that names none. */
  static InputFormat forFiles(SpecNode parser, String type, Map<String, String> jobProperties) {
    String chosen =
        parser
            .get("type")
            .choice(
                type,
                List.of(
                    "string", "hadoopyString", "parquet", "parquet-avro", "orc", "avro_hadoop"));
    SpecNode parse = parser.require("parseSpec");
    if (chosen.equals("string") || chosen.equals("hadoopyString")) {
      return text(parser);
    }
    parse
        .get("format")
        .choice("timeAndDims", List.of("timeAndDims", "parquet", "orc", "avro", "json"));
    parser.ignore("typeString", "mapFieldNameFormat", "fromPigAvroStorage");
    InputFormat.Flattening flatten = FormatReader.flattening(parse);
    boolean asText = parser.get("binaryAsString").flag(false);
    if (chosen.equals("avro_hadoop")) {
      String schema = jobProperties.get("avro.schema.input.value");
      if (jobProperties.containsKey("avro.schema.input.value.path")) {
        throw parser.error(
            "has its reader's schema in a file, which is not supported; put it in the job property avro.schema.input.value");
      }
      parser.checked(() -> schema == null ? "" : AvroFields.parse(schema));
      return new InputFormat.Avro(
          flatten, asText, parser.get("extractUnionsByType").flag(false), schema, Map.of(), null);
    }
    return chosen.equals("orc")
        ? new InputFormat.Orc(flatten, asText)
        : new InputFormat.Parquet(flatten, asText, chosen.equals("parquet-avro"));
  }

  static InputFormat forRecords(SpecNode parser, SpecContext context) {
    String type =
        parser
            .get("type")
            .choice("string", List.of("string", "hadoopyString", "avro_stream", "protobuf"));
    if (type.equals("string") || type.equals("hadoopyString")) {
      return FormatReader.withoutHeader(parser.require("parseSpec"), text(parser));
    }
    parser.require("parseSpec").ignore("format");
    return MessageFormatReader.read(
        type, parser, FormatReader.flattening(parser.get("parseSpec")), context);
  }

  private static InputFormat.Text text(SpecNode parser) {
    SpecNode parse = parser.require("parseSpec");
    return FormatReader.text(
        parse, parse.require("format").choice("", FormatReader.TEXT), parser.get("encoding"), true);
  }
}
