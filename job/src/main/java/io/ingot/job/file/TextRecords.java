package io.ingot.job.file;

import static java.util.Objects.requireNonNull;

import io.ingot.core.IngotException;
import io.ingot.core.audit.Reject;
import io.ingot.core.field.BadValueException;
import io.ingot.job.parse.InputFields;
import io.ingot.job.parse.InputFormat;
import io.ingot.job.parse.ReadSpec;
import io.ingot.job.parse.RecordParser;
import io.ingot.job.parse.Records;
import io.ingot.job.parse.RowReader;
import io.ingot.job.source.Chunk;
import io.ingot.job.source.ChunkReader;
import io.ingot.job.source.FileSplit;
import io.ingot.job.source.JsonFraming;
import io.ingot.job.source.LineFinder;
import io.ingot.job.source.TextOpener;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Reads text a chunk at a time, so that the parser finds each in the processor's cache. */
final class TextRecords implements Records<FileSplit>, RowReader.Row {
  private final boolean isInline;
  private final RecordParser parser;
  private final RowReader rows;
  private final ChunkReader chunks;
  private final LineFinder lines;
  private @Nullable Chunk chunk;
  private int at;

  /** The place where a row without a line end would end in the chunk, or -1. */
  private int unterminatedEnd;

  private @Nullable Reject lastUnparsed;

  TextRecords(ReadSpec spec, InputFormat.Text format, RowReader.Output output) {
    isInline = spec.format() instanceof InputFormat.Inline;
    TextOpener opener =
        spec.format() instanceof InputFormat.Inline inline
            ? TextOpener.ofInline(inline.data())
            : TextOpener.ofFiles(format.layout().charset());
    InputFields fields = new InputFields();
    parser = RecordParser.of(format, fields, spec.timeColumn().missingValue() == null);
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
    if (!isInline) {
      rows.begin(split.file());
    }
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
