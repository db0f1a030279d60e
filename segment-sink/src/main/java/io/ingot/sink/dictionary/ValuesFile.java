package io.ingot.sink.dictionary;

import io.ingot.io.storage.Location;
import io.ingot.sink.commit.SegmentPaths;
import java.io.Closeable;
import java.io.IOException;
import org.apache.flink.core.fs.FSDataOutputStream;

/** A new file of sections. Nothing refers to it until a version does. */
public final class ValuesFile implements Closeable {
  private final Location file;
  private final FSDataOutputStream out;

  public ValuesFile(DictionaryStore store) throws IOException {
    file = store.values().child(SegmentPaths.random(20) + ".zst");
    out = file.create();
  }

  String name() {
    return file.name();
  }

  /** Returns where the bytes start. */
  long append(byte[] bytes) throws IOException {
    long offset = out.getPos();
    out.write(bytes);
    return offset;
  }

  public void finish() throws IOException {
    file.finish(out);
  }

  @Override
  public void close() throws IOException {
    out.close();
  }
}
