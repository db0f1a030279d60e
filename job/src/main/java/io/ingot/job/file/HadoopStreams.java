package io.ingot.job.file;

import org.apache.flink.core.fs.FSDataInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import io.ingot.sink.storage.Location;
import org.apache.hadoop.fs.FSInputStream;

/** Flink's files as Parquet's and ORC's readers want them. No Hadoop file system is involved. */
final class HadoopStreams {
  private HadoopStreams() {}

  static long length(Location file) throws IOException {
    Location.Entry entry = file.entry();
    if (entry == null) {
      throw new FileNotFoundException("it has been deleted since the job started");
    }
    return entry.bytes();
  }

  static org.apache.hadoop.fs.FSDataInputStream open(Location file) throws IOException {
    FSDataInputStream in = file.open();
    return new org.apache.hadoop.fs.FSDataInputStream(
        new FSInputStream() {
          @Override public void seek(long position) throws IOException { in.seek(position); }

          @Override public long getPos() throws IOException { return in.getPos(); }

          @Override public boolean seekToNewSource(long position) { return false; }

          @Override public int read() throws IOException { return in.read(); }

          @Override public int read(byte[] into, int from, int length) throws IOException { return in.read(into, from, length); }

          @Override public void close() throws IOException { in.close(); }
        });
  }
}
