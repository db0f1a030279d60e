package io.ingot.job.parse;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.ingot.core.Messages;
import io.ingot.core.bytes.ByteSink;
import io.ingot.core.bytes.Bytes;
import io.ingot.core.bytes.Utf8;
import io.ingot.core.field.BadValueException;
import io.ingot.job.source.Framing;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** JSON objects, one to a line. Several on a line, as joined files leave them, are all read. */
final class JsonLines extends RecordParser {

  private final JsonScanner scanner;
  private final Flattener flattener;
  private final @Nullable ObjectMapper lenient;

  JsonLines(InputFormat.Json format, InputFields roots) {

    scanner = new JsonScanner(roots);
    flattener = new Flattener(format.flatten(), roots);
    JsonFactory factory = new JsonFactory();
    format.features().forEach(feature -> factory.enable(JsonParser.Feature.valueOf(feature)));
    lenient = format.features().isEmpty() ? null : new ObjectMapper(factory);
  }

  @Override
  public RecordFields fields() {
    return flattener;
  }

  /** A record may be pretty-printed. JSON takes a carriage return as white space too. */
  @Override
  public void frame(byte[] value, ByteSink out) {
    super.frame(value, out);
    byte[] bytes = out.array();
    for (int at = Bytes.indexOf(bytes, 0, value.length, '\n');
        at < value.length;
        at = Bytes.indexOf(bytes, at, value.length, '\n')) {
      bytes[at] = '\r';
    }
  }

  @Override
  public boolean parse(byte[] bytes, int from, int to) throws BadValueException {
    int start =
        bytes[from] == '{'
            ? from
            : JsonValues.skipSpace(bytes, Framing.skipByteOrderMark(bytes, from));
    if (bytes[start] == '\n') {
      next = start + 1;
      return false;
    }
    if (lenient != null) {
      return parseLeniently(lenient, bytes, start, to);
    }
    int end;
    try {
      end = scanner.readObject(bytes, start);
    } catch (BadValueException e) {
      next = Framing.LINES.recordEnd(bytes, start, to, true);
      throw e;
    }
    next = bytes[end] == '\n' ? end + 1 : end;
    flattener.flatten(bytes, start, end);
    return true;
  }

  /** Jackson reads what the {@code featureSpec} allows, and writes it again as plain JSON. */
  private boolean parseLeniently(ObjectMapper mapper, byte[] bytes, int start, int to)
      throws BadValueException {
    next = Framing.LINES.recordEnd(bytes, start, to, true);
    if (!Utf8.isValid(bytes, start, next)) {
      throw notUtf8();
    }
    byte[] plain;
    try (JsonParser parser = mapper.createParser(new String(bytes, start, next - start, UTF_8))) {
      JsonNode tree = mapper.readTree(parser);
      if (tree == null) {
        return false;
      } else if (parser.nextToken() != null) {
        throw new BadValueException(
            "with a featureSpec, a line must hold one JSON object and no more");
      }
      plain = Bytes.withSlack((mapper.writeValueAsString(tree) + "\n").getBytes(UTF_8));
    } catch (IOException e) {
      throw new BadValueException("not valid JSON: " + Messages.cause(e));
    }
    flattener.flatten(plain, 0, scanner.readObject(plain, 0));
    return true;
  }
}
