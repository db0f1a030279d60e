package io.ingot.job.file;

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
import io.ingot.job.source.InputFile;
import io.ingot.job.source.LineFinder;
import io.ingot.sink.storage.Location;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Reads text a chunk at a time, so that the parser finds each in the processor's cache. */
final class TextRecords implements Records<FileSplit>, RowReader.Row {
  private final InputFormat.Text format;
  private final @Nullable String inline;
  private final RecordParser parser;
  private final RowReader rows;
  private final ChunkReader chunks;
  private final LineFinder lines = new LineFinder();
  private Chunk chunk =
      new Chunk(new InputFile(new Location("")), 0, new byte[0], 0, new byte[0], false, 0);
  private int at;

  TextRecords(ReadSpec spec, InputFormat.Text format, RowReader.Output output) {
    this.format = format;
    inline = spec.format() instanceof InputFormat.Inline given ? given.data() : null;
    InputFields fields = new InputFields();
    parser = RecordParser.of(format, fields, spec.timeColumn().missingValue() == null);
    rows = new RowReader(spec, fields, parser.fields(), output);
    chunks = new ChunkReader(format.layout(), ChunkReader.CHUNK_BYTES);
  }

  @Override
  public RowReader rows() {
    return rows;
  }

  @Override
  public void read(FileSplit split) {
    if (inline != null) {
      read(Chunk.of(split.file(), inline, format.layout()));
      return;
    }
    rows.begin(split.file());
    chunks.open(split);
    for (Chunk next = chunks.next(); next != null && read(next); ) {
      next = chunks.next();
    }
  }

  private boolean read(Chunk next) {
    chunk = next;
    at = 0;
    if (next.oversized()) {
      rows.take(this);
    } else {
      parser.begin(next.header(), next.file());
      for (; at < next.length(); at = parser.next()) {
        rows.take(this);
      }
      lines.pass(next);
    }
    return rows.proceed(next.storedBytes());
  }

  @Override
  public boolean fill() throws BadValueException {
    if (chunk.oversized()) {
      throw RecordParser.oversized();
    }
    return parser.parse(chunk.bytes(), at, chunk.length());
  }

  @Override
  public Reject reject(String reason, boolean kept) {
    return new Reject(
        chunk.file().toString(),
        Reject.IN_FILE,
        lines.lineAt(chunk, at),
        reason,
        kept,
        RecordParser.text(chunk.bytes(), at, chunk.oversized() ? chunk.length() : parser.next()));
  }

  @Override
  public void close() throws IOException {
    chunks.close();
  }
}
