package io.ingot.cli.init;

import io.ingot.cli.sample.Sample;
import io.ingot.input.file.FileSplit;
import io.ingot.input.format.InputFormat;
import io.ingot.input.format.InputPart;
import io.ingot.input.row.InputFields;
import io.ingot.input.row.Records;
import io.ingot.input.row.RowReader;
import io.ingot.input.row.RowSpec;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;

/** Takes the first bytes of an input. As a format, it gets a file as any reader would, unpacked. */
final class FileHead implements InputFormat {
  private static final long serialVersionUID = 1L;
  private static final int BYTES = 256 << 10;

  private byte[] bytes = {};

  private FileHead() {}

  static byte[] read(InputPart files, Path temporary) throws IOException {
    FileHead head = new FileHead();
    List<FileSplit> first = files.whole().stream().limit(1).toList();
    Sample.ofFiles(files.spec(), List.of(new InputPart(head, files.spec(), first)), temporary);
    return head.bytes;
  }

  @Override
  public Records<FileSplit> open(RowSpec spec, RowReader.Output output, Path temporary) {
    InputFields fields = new InputFields();
    RowReader rows = new RowReader(spec, fields, fields, output);
    return new Records<>() {
      @Override
      public RowReader rows() {
        return rows;
      }

      @Override
      public void read(FileSplit split) {
        if (bytes.length == 0) {
          try (InputStream in = split.file().openContents(0).in()) {
            bytes = in.readNBytes(BYTES);
          } catch (IOException e) {
            throw split.file().unreadable(e);
          }
        }
      }
    };
  }

  @Override
  public boolean isText() {
    return true;
  }

  @Override
  public boolean seeksCheaply() {
    return false;
  }
}
