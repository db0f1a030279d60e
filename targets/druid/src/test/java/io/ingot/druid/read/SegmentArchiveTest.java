package io.ingot.druid.read;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ingot.io.storage.Location;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import net.jpountz.lz4.LZ4BlockOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SegmentArchiveTest {
  @TempDir Path folder;
  @TempDir Path unpacked;

  private Location lz4(String name, long statedSize) throws IOException {
    Path file = folder.resolve("0_index.lz4");
    try (DataOutputStream out =
        new DataOutputStream(new LZ4BlockOutputStream(Files.newOutputStream(file)))) {
      out.writeInt(1);
      out.writeInt(name.length());
      out.writeBytes(name);
      out.writeLong(statedSize);
      out.writeBytes("rows");
    }
    return Location.of(file);
  }

  @Test
  void anLz4ArchiveGivesItsFiles() throws IOException {
    SegmentArchive.unpack(lz4("00000.smoosh", 4), unpacked);

    assertThat(unpacked.resolve("00000.smoosh")).hasContent("rows");
  }

  @Test
  void aShortFileAndANameWithAFolderAreRefused() {
    assertThatThrownBy(() -> SegmentArchive.unpack(lz4("meta.smoosh", 5), unpacked))
        .hasMessage("it is cut off");
    assertThatThrownBy(() -> SegmentArchive.unpack(lz4("../meta.smoosh", 4), unpacked))
        .hasMessageContaining("a file named");
  }
}
