package io.ingot.druid.format;

import io.ingot.core.scratch.Scratch;
import io.ingot.io.storage.Location;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.druid.segment.writeout.SegmentWriteOutMedium;
import org.apache.druid.segment.writeout.TmpFileSegmentWriteOutMediumFactory;

/** The temporary files in which Druid's serializers assemble a column, off the heap. */
final class DruidMedium {
  private DruidMedium() {}

  /** Closing it deletes the files. */
  static SegmentWriteOutMedium open(Scratch scratch) throws IOException {
    File folder = Files.createTempDirectory(scratch.folder(), "ingot-column-").toFile();
    SegmentWriteOutMedium medium =
        TmpFileSegmentWriteOutMediumFactory.instance().makeSegmentWriteOutMedium(folder);
    medium.getCloser().register(() -> Location.of(folder.toPath()).delete());
    return medium;
  }

  /** A folder that lasts as long as a medium. */
  static File folder(Scratch scratch, SegmentWriteOutMedium medium) throws IOException {
    Path folder = Files.createTempDirectory(scratch.folder(), "ingot-column-");
    medium.getCloser().register(() -> Location.of(folder).delete());
    return folder.toFile();
  }
}
