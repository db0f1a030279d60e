package io.ingot.input.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import io.ingot.core.Messages;
import io.ingot.core.bytes.ByteSink;
import io.ingot.core.bytes.Bytes;
import io.ingot.core.field.BadValueException;
import io.ingot.input.chunk.Framing;
import io.ingot.input.chunk.JsonFraming;
import io.ingot.input.chunk.Transcoding;
import io.ingot.input.format.RecordParser;
import io.ingot.input.row.Flattener;
import io.ingot.input.row.InputFields;
import io.ingot.input.row.RecordFields;
import java.io.IOException;
import java.io.StringWriter;
import org.jspecify.annotations.Nullable;

/**
 * JSON objects. The scanner reads within one line, so an object that may take several is first made
 * into one, with carriage returns for its line feeds: JSON takes either as white space.
 */
final class JsonLines extends RecordParser {
  private enum Input {
    /** A file with one object to a line, or several as joined files leave them. */
    LINES,
    /** A file whose rows {@link JsonFraming} finds. */
    DOCUMENT,
    /** A Kafka record, which is a document that {@link #frame} has made into one line. */
    MESSAGE
  }

  private final JsonScanner scanner;
  private final Flattener flattener;
  private final MalformedText malformed;
  private final @Nullable JsonFactory lenient;
  private final ByteSink line = new ByteSink();
  private Input input = Input.LINES;
  private long openArrays;

  JsonLines(JsonFormat format, InputFields roots) {
    super(format.layout().charset());
    malformed = new MalformedText(roots, format.layout().charset());
    flattener = new Flattener(format.flatten(), roots);
    scanner = new JsonScanner(roots, malformed, flattener::discovers);
    JsonFactory factory = new JsonFactory();
    format.features().forEach(feature -> factory.enable(JsonParser.Feature.valueOf(feature)));
    lenient = format.features().isEmpty() ? null : factory;
  }

  @Override
  public RecordFields fields() {
    return flattener;
  }

  @Override
  public void begin(byte[] firstRow, Object name) {
    input = Input.LINES;
    openArrays = 0;
  }

  @Override
  public void beginDocument() {
    input = Input.DOCUMENT;
  }

  @Override
  public void checkDocumentEnd() throws BadValueException {
    if (openArrays > 0) {
      throw new BadValueException(
          "the JSON array is not closed, so it is cut off or an object in it is broken");
    }
  }

  @Override
  public void frame(byte[] value, ByteSink out) {
    super.frame(value, out);
    joinLines(out);
    input = Input.MESSAGE;
    openArrays = 0;
  }

  private static void joinLines(ByteSink text) {
    byte[] bytes = text.array();
    int end = text.size() - 1;
    for (int at = Bytes.indexOf(bytes, 0, end, '\n');
        at < end;
        at = Bytes.indexOf(bytes, at, end, '\n')) {
      bytes[at] = '\r';
    }
  }

  @Override
  public boolean parse(byte[] bytes, int from, int to) throws BadValueException {
    int start = bytes[from] == '{' ? from : findRow(bytes, from, to);
    if (start < 0) {
      return false;
    } else if (input == Input.DOCUMENT || lenient != null) {
      return parseCopy(bytes, start, to);
    }
    int end;
    try {
      end = scanner.readObject(bytes, start);
    } catch (BadValueException e) {
      next =
          input == Input.LINES
              ? Framing.LINES.recordEnd(bytes, start, to, true)
              : rowEnd(bytes, start, to);
      throw e;
    }
    next = bytes[end] == '\n' && openArrays == 0 ? end + 1 : end;
    flatten(bytes, start, end);
    return true;
  }

  /** The start of a row, or -1 if it has only passed over what stands between rows. */
  private int findRow(byte[] bytes, int from, int to) throws BadValueException {
    if (input == Input.LINES) {
      int at = JsonValues.skipSpace(bytes, Framing.skipByteOrderMark(bytes, from));
      at = bytes[at] == ',' ? JsonValues.skipSpace(bytes, at + 1) : at;
      next = at + 1;
      return bytes[at] == '\n' ? -1 : at;
    }
    next = JsonFraming.skipSeparators(bytes, from, to);
    for (int at = from; at < next; at++) {
      if (bytes[at] == '[') {
        openArrays++;
      } else if (bytes[at] == ']' && --openArrays < 0) {
        openArrays = 0;
        next = at + 1;
        throw new BadValueException("not valid JSON: a ']' closes no array");
      }
    }
    if (input == Input.MESSAGE && next == to) {
      checkDocumentEnd();
    }
    // A document's reject names the line where the call started, so that must be the row's.
    return next == to || (input == Input.DOCUMENT && next > from) ? -1 : next;
  }

  private int rowEnd(byte[] bytes, int start, int to) {
    int limit = input == Input.LINES ? Framing.LINES.recordEnd(bytes, start, to, true) : to;
    return JsonFraming.rowEnd(bytes, start, limit, true);
  }

  private boolean parseCopy(byte[] bytes, int start, int to) throws BadValueException {
    next = rowEnd(bytes, start, to);
    line.clear();
    if (lenient == null) {
      line.write(bytes, start, next - start);
    } else {
      line.write(toPlainJson(lenient, Transcoding.decode(bytes, start, next, UTF_8)));
    }
    if (line.size() == 0) {
      return false;
    }
    line.writeByte('\n');
    joinLines(line);
    flatten(line.array(), 0, scanner.readObject(line.array(), 0));
    return true;
  }

  /** Jackson reads what the {@code featureSpec} allows, and writes it again as plain JSON. */
  private static byte[] toPlainJson(JsonFactory factory, String text) throws BadValueException {
    StringWriter plain = new StringWriter();
    try (JsonParser parser = factory.createParser(text);
        JsonGenerator generator = factory.createGenerator(plain)) {
      if (parser.nextToken() != null) {
        generator.copyCurrentStructure(parser);
      }
      if (parser.nextToken() != null) {
        throw new BadValueException("not valid JSON: more text follows the row");
      }
    } catch (IOException e) {
      throw new BadValueException("not valid JSON: " + Messages.cause(e));
    }
    return Transcoding.encode(plain.toString());
  }

  private void flatten(byte[] bytes, int start, int end) throws BadValueException {
    if (scanner.hasMalformedText()) {
      flattener.flattenMalformed(bytes, start, end, malformed::check);
    } else {
      flattener.flatten(bytes, start, end);
    }
  }
}
