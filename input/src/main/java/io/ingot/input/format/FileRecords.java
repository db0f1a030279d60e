package io.ingot.input.format;

import com.google.common.base.Splitter;
import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import io.ingot.input.file.Compression;
import io.ingot.input.file.FileNames;
import io.ingot.input.file.FileSplit;
import io.ingot.input.file.InputEntity;
import io.ingot.input.file.InputFile;
import io.ingot.input.file.StoredEntity;
import io.ingot.input.file.ZipEntryEntity;
import io.ingot.input.row.Records;
import io.ingot.input.row.RowReader;
import io.ingot.input.row.RowSpec;
import io.ingot.io.storage.Location;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipFile;
import org.apache.flink.util.function.ThrowingConsumer;

/**
 * Reads a source's splits with a format. It hands over each entry of a zip archive as a file,
 * copies what a binary format could not seek in, and fails if a file has changed.
 */
public final class FileRecords implements Records<FileSplit> {
  private final InputFormat input;
  private final Path temporary;
  private final Records<FileSplit> format;

  /** The folder is for copies of segments, and of files that cannot be read where they are. */
  public FileRecords(InputFormat input, RowSpec spec, RowReader.Output output, Path temporary) {
    this.input = input;
    this.temporary = temporary;
    format = input.open(spec, output, temporary);
  }

  @Override
  public RowReader rows() {
    return format.rows();
  }

  /**
   * A file that is as it was listed after a split was read, was so all the while. Every split is
   * checked, so all of a file's rows come from one version.
   */
  @Override
  public void read(FileSplit split) {
    InputFile file = split.file();
    try {
      if (input.isSplittable() && Compression.isZip(file.location())) {
        readLocally(file, archive -> readEntries(file, archive));
      } else {
        readFile(split);
      }
    } catch (RuntimeException e) {
      // A change in mid-read looks like damage or bad rows.
      checkUnchanged(file);
      throw e;
    }
    checkUnchanged(file);
  }

  private static void checkUnchanged(InputFile file) {
    try {
      if (file.entity().hasChanged()) {
        throw InputFile.changed(file);
      }
    } catch (IOException e) {
      throw file.unreadable(e);
    }
  }

  private void readFile(FileSplit split) {
    InputFile file = split.file();
    if (input.isText() || file.entity().isSeekable()) {
      format.read(split);
      return;
    }
    readLocally(
        file,
        copy -> {
          InputEntity copied = new StoredEntity(Location.of(copy), null);
          InputFile seekable = new InputFile(file.location(), copied, file.systemFields());
          if (copied.length() > 0) {
            format.read(new FileSplit(seekable, 0, copied.length(), true, split.bytes()));
          }
        });
  }

  private void readEntries(InputFile file, Path archive) throws IOException {
    try (ZipFile zip = ZipFile.builder().setPath(archive).get()) {
      List<ZipArchiveEntry> entries =
          Collections.list(zip.getEntriesInPhysicalOrder()).stream()
              .filter(FileRecords::isData)
              .toList();
      if (entries.isEmpty()) {
        throw new IngotException("the archive " + file + " holds no data file");
      }
      for (ZipArchiveEntry entry : entries) {
        Location name = file.location().child(entry.getName());
        InputFile part = new InputFile(name, new ZipEntryEntity(zip, entry), file.systemFields());
        if (entry.getSize() != 0) {
          readFile(new FileSplit(part, 0, FileSplit.WHOLE_FILE, true, entry.getCompressedSize()));
        }
      }
    }
  }

  private static boolean isData(ZipArchiveEntry entry) {
    return !entry.isDirectory()
        && !entry.isUnixSymlink()
        && Splitter.on('/')
            .splitToStream(entry.getName())
            .noneMatch(name -> FileNames.isMetadata(name) || FileNames.isUncommitted(name));
  }

  private void readLocally(InputFile file, ThrowingConsumer<Path, IOException> reader) {
    try {
      Path local = file.entity().localPath();
      if (local != null) {
        reader.accept(local);
        return;
      }
      Path copy = Files.createTempFile(Files.createDirectories(temporary), "ingot-input-", "");
      try {
        copy(file, copy);
        reader.accept(copy);
      } finally {
        Files.delete(copy);
      }
    } catch (IOException e) {
      throw file.unreadable(e);
    }
  }

  private void copy(InputFile file, Path copy) {
    try (InputStream in = file.open();
        OutputStream out = Files.newOutputStream(copy)) {
      in.transferTo(out);
    } catch (IOException e) {
      throw new IngotException(
          "cannot copy "
              + file
              + " to the temporary folder "
              + temporary
              + " (io.tmp.dirs): "
              + Messages.cause(e),
          e);
    }
  }

  @Override
  public void close() throws IOException {
    format.close();
  }
}
