package io.ingot.input.format;

import com.google.common.base.Throwables;
import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import io.ingot.core.audit.Reject;
import io.ingot.core.field.BadValueException;
import io.ingot.input.file.FileSplit;
import io.ingot.input.row.FlattenSpec;
import io.ingot.input.row.Flattener;
import io.ingot.input.row.InputFields;
import io.ingot.input.row.RecordFields;
import io.ingot.input.row.Records;
import io.ingot.input.row.RowReader;
import io.ingot.input.row.RowSpec;
import java.io.EOFException;
import java.io.IOException;

/** The common part of the formats whose files hold typed, numbered rows. */
public abstract class TableRecords implements Records<FileSplit>, RowReader.Row {
  private static final int ROWS_BETWEEN_PAUSES = 4096;

  protected final InputFields fields = new InputFields();

  /** The number of the last row that was read, from 1. A scan that skips rows moves it on. */
  protected long row;

  private final Flattener flattener;
  private final RowReader rows;
  private final String formatName;
  private String file = "";
  private long splitBytes;
  private long reportedBytes;
  private int sincePause;

  /** Carries a failure to read a file past the handling of bad rows. */
  private static final class Unreadable extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Unreadable(Throwable cause) {
      super(cause);
    }
  }

  protected TableRecords(
      String formatName, RowSpec spec, FlattenSpec flatten, RowReader.Output output) {
    this.formatName = formatName;
    flattener = Flattener.ofValues(flatten, fields);
    rows = new RowReader(spec, fields, discoverable(flattener), output);
  }

  protected RecordFields discoverable(RecordFields all) {
    return all;
  }

  /** Calls {@link #take} for each of a split's rows, while that returns true. */
  protected abstract void scan(FileSplit split) throws IOException;

  /** Fills the fields from the next row, and moves past it also if one of its values is bad. */
  protected abstract void readRow() throws IOException, BadValueException;

  /** The number that a reject gives to the last row. */
  protected long rowNumber() throws IOException {
    return row;
  }

  /** About how much of the split has been read. */
  protected abstract double share();

  /** Splits share out a file's blocks by their places, so none would read one that lay outside. */
  protected static void requireInside(long place, long fileBytes) throws IOException {
    if (place < 0 || place >= fileBytes) {
      throw new IOException("its footer puts rows outside the file");
    }
  }

  @Override
  public final RowReader rows() {
    return rows;
  }

  @Override
  public final void read(FileSplit split) {
    file = split.file().toString();
    splitBytes = split.bytes();
    reportedBytes = 0;
    row = 0;
    rows.begin(split.file());
    String cannotRead = "cannot read " + file + " as " + formatName + ": ";
    try {
      scan(split);
    } catch (DownstreamFailure e) {
      throw e.failure;
    } catch (IngotException e) {
      throw e;
    } catch (OutOfMemoryError e) {
      // The formats' libraries allocate whatever length a file states.
      throw new IngotException(
          cannotRead
              + "out of memory; a length in it is damaged, or one of its blocks needs a larger heap");
    } catch (IOException | RuntimeException | StackOverflowError e) {
      boolean cutOff = Throwables.getRootCause(e) instanceof EOFException;
      throw new IngotException(cannotRead + (cutOff ? "it is cut off" : Messages.cause(e)), e);
    }
    pause();
  }

  /** Carries a failure of what follows the reader, which is no fault of the file. */
  private static final class DownstreamFailure extends RuntimeException {
    private static final long serialVersionUID = 1L;
    final RuntimeException failure;

    DownstreamFailure(RuntimeException failure) {
      this.failure = failure;
    }
  }

  protected final boolean take() {
    try {
      rows.take(this);
      return ++sincePause < ROWS_BETWEEN_PAUSES || pause();
    } catch (Unreadable e) {
      throw e;
    } catch (RuntimeException e) {
      throw new DownstreamFailure(e);
    }
  }

  private boolean pause() {
    long before = reportedBytes;
    sincePause = 0;
    reportedBytes = (long) (splitBytes * Math.min(1, share()));
    return rows.proceed(reportedBytes - before);
  }

  @Override
  public final boolean fill() throws BadValueException {
    row++;
    try {
      readRow();
    } catch (IOException | RuntimeException e) {
      throw new Unreadable(e);
    }
    flattener.flatten();
    return true;
  }

  @Override
  public final Reject reject(String reason, boolean kept) {
    try {
      return new Reject(file, Reject.IN_TABLE, rowNumber(), reason, kept, fields.describe());
    } catch (IOException e) {
      throw new Unreadable(e);
    }
  }
}
