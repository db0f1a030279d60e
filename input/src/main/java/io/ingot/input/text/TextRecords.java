package io.ingot.input.text;

import static java.util.Objects.requireNonNull;

import io.ingot.core.IngotException;
import io.ingot.core.audit.Reject;
import io.ingot.core.field.BadValueException;
import io.ingot.input.chunk.Chunk;
import io.ingot.input.chunk.ChunkReader;
import io.ingot.input.chunk.JsonFraming;
import io.ingot.input.chunk.LineFinder;
import io.ingot.input.chunk.TextOpener;
import io.ingot.input.file.FileSplit;
import io.ingot.input.format.RecordParser;
import io.ingot.input.row.InputFields;
import io.ingot.input.row.Records;
import io.ingot.input.row.RowReader;
import io.ingot.input.row.RowSpec;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Reads text a chunk at a time, so that the parser finds each in the processor's cache. */
final class TextRecords implements Records<FileSplit>, RowReader.Row {
  private final RecordParser parser;
  private final RowReader rows;
  private final ChunkReader chunks;
  private final LineFinder lines;
  private @Nullable Chunk chunk;
  private int at;

  /** The place where a row without a line end would end in the chunk, or -1. */
  private int unterminatedEnd;

  private @Nullable Reject lastUnparsed;

  TextRecords(RowSpec spec, TextFormat format, TextOpener opener, RowReader.Output output) {
    InputFields fields = new InputFields();
    parser = format.parser(fields, spec.timeColumn().missingValue() == null);
    rows = new RowReader(spec, fields, parser.fields(), output);
    chunks = new ChunkReader(format.layout(), opener, ChunkReader.CHUNK_BYTES);
    lines = new LineFinder(opener);
  }

  @Override
  public RowReader rows() {
    return rows;
  }

  @Override
  public void read(FileSplit split) {
    rows.begin(split.file());
    chunks.open(split);
    Chunk next = chunks.next();
    if (next == null) {
      return;
    }
    parser.begin(chunks.firstRow(), split.file());
    if (chunks.isJsonDocument()) {
      parser.beginDocument();
    }
    lastUnparsed = null;
    for (; next != null; next = chunks.next()) {
      if (!read(next)) {
        return;
      }
    }
    try {
      parser.checkDocumentEnd();
    } catch (BadValueException e) {
      throw new IngotException(
          "cannot read "
              + split.file()
              + ": "
              + e.reason()
              + (lastUnparsed == null ? "" : "\n  the last bad row: " + lastUnparsed.describe()));
    }
  }

  private boolean read(Chunk next) {
    chunk = next;
    at = 0;
    unterminatedEnd = next.lacksLineEnd() ? next.length() : -1;
    if (next.oversized() && chunks.isJsonDocument()) {
      // Nothing tells where the next row starts, so this one cannot be set aside.
      at = JsonFraming.skipSeparators(next.bytes(), 0, next.length());
      throw new IngotException(
          reject(RecordParser.oversized().reason() + ", or is not closed", false).describe());
    } else if (next.oversized()) {
      rows.take(this);
    } else {
      for (; at < next.length(); at = parser.next()) {
        rows.take(this);
      }
      lines.pass(next);
    }
    return rows.proceed(next.storedBytes());
  }

  @Override
  public boolean fill() throws BadValueException {
    Chunk current = requireNonNull(chunk);
    if (current.oversized()) {
      throw RecordParser.oversized();
    }
    boolean isRow = parser.parse(current.bytes(), at, current.length());
    if (isRow && parser.next() == unterminatedEnd) {
      parser.checkLastRow();
    }
    return isRow;
  }

  @Override
  public Reject reject(String reason, boolean kept) {
    Chunk current = requireNonNull(chunk);
    int end = current.oversized() ? current.length() : parser.next();
    Reject reject =
        new Reject(
            current.file().toString(),
            Reject.IN_FILE,
            lines.lineAt(current, at),
            reason,
            kept,
            RecordParser.text(current.bytes(), at, end));
    lastUnparsed = kept ? lastUnparsed : reject;
    return reject;
  }

  @Override
  public void close() throws IOException {
    chunks.close();
  }
}
