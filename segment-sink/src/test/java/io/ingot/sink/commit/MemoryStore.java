package io.ingot.sink.commit;

import io.ingot.io.retry.Backoff;
import io.ingot.io.storage.Location;
import java.io.ByteArrayOutputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.core.fs.BlockLocation;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.core.fs.FSDataOutputStream;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.FileSystemFactory;
import org.apache.flink.core.fs.Path;
import org.apache.flink.runtime.state.memory.ByteStreamStateHandle;

/** An object store in memory, which counts its calls and can stop answering at one of them. */
public final class MemoryStore extends FileSystem {
  /** Like S3's, its uploads show at once and whole. */
  private static final String SCHEME = "s3memory";

  private final URI uri;
  private final ConcurrentSkipListMap<String, byte[]> objects = new ConcurrentSkipListMap<>();
  private final AtomicLong calls = new AtomicLong();
  private final AtomicLong listed = new AtomicLong();
  private volatile long downFromCall = Long.MAX_VALUE;

  /** Listed as a service in the test resources. */
  public static final class Factory implements FileSystemFactory {
    @Override
    public String getScheme() {
      return SCHEME;
    }

    @Override
    public FileSystem create(URI uri) {
      return new MemoryStore(uri);
    }
  }

  /** Calls made, and entries that listings returned. */
  record Cost(long calls, long listed) {}

  private MemoryStore(URI uri) {
    this.uri = uri;
  }

  /** A table's folder in a new, empty store. */
  public static Location newTable() {
    return Location.of(SCHEME + "://" + UUID.randomUUID() + "/events");
  }

  static MemoryStore of(Location location) throws IOException {
    return (MemoryStore) FileSystem.getUnguardedFileSystem(location.path().toUri());
  }

  Cost measure(Backoff.Action action) throws IOException {
    calls.set(0);
    listed.set(0);
    action.run();
    return new Cost(calls.get(), listed.get());
  }

  /** Answers this many more calls. */
  void goDownAfter(long more) {
    downFromCall = calls.get() + more;
  }

  void comeBack() {
    downFromCall = Long.MAX_VALUE;
  }

  /** Adds an empty object, with no call. */
  void touch(String path) {
    objects.put(path, new byte[0]);
  }

  private void call() throws IOException {
    if (calls.getAndIncrement() >= downFromCall) {
      throw new IOException("connection reset");
    }
  }

  private SortedMap<String, byte[]> below(String folder) {
    return objects.subMap(folder + "/", folder + "0");
  }

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    call();
    byte[] bytes = objects.get(path.getPath());
    if (bytes == null && below(path.getPath()).isEmpty()) {
      throw new FileNotFoundException(path.toString());
    }
    return new Status(path, bytes == null, bytes == null ? 0 : bytes.length);
  }

  @Override
  public FileStatus[] listStatus(Path folder) throws IOException {
    call();
    int start = folder.getPath().length() + 1;
    Map<String, FileStatus> children = new TreeMap<>();
    below(folder.getPath())
        .forEach(
            (key, bytes) -> {
              int slash = key.indexOf('/', start);
              children.computeIfAbsent(
                  key.substring(start, slash < 0 ? key.length() : slash),
                  name -> new Status(new Path(folder, name), slash >= 0, bytes.length));
            });
    listed.addAndGet(children.size());
    return children.values().toArray(FileStatus[]::new);
  }

  @Override
  public FSDataInputStream open(Path path) throws IOException {
    call();
    byte[] bytes = objects.get(path.getPath());
    if (bytes == null) {
      throw new FileNotFoundException(path.toString());
    }
    return new ByteStreamStateHandle(path.toString(), bytes).openInputStream();
  }

  @Override
  public FSDataInputStream open(Path path, int bufferSize) throws IOException {
    return open(path);
  }

  @Override
  public FSDataOutputStream create(Path path, WriteMode mode) throws IOException {
    call();
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    return new FSDataOutputStream() {
      @Override
      public void write(int value) {
        bytes.write(value);
      }

      @Override
      public void write(byte[] values, int from, int length) {
        bytes.write(values, from, length);
      }

      @Override
      public long getPos() {
        return bytes.size();
      }

      @Override
      public void flush() {}

      @Override
      public void sync() {}

      @Override
      public void close() {
        objects.put(path.getPath(), bytes.toByteArray());
      }
    };
  }

  @Override
  public boolean delete(Path path, boolean recursive) throws IOException {
    call();
    if (recursive) {
      below(path.getPath()).clear();
    }
    objects.remove(path.getPath());
    return true;
  }

  @Override
  public boolean mkdirs(Path path) {
    return true;
  }

  @Override
  public boolean rename(Path from, Path to) {
    throw new UnsupportedOperationException("an object store has no rename");
  }

  @Override
  public BlockLocation[] getFileBlockLocations(FileStatus file, long start, long length) {
    return new BlockLocation[0];
  }

  @Override
  public Path getWorkingDirectory() {
    return new Path(uri);
  }

  @Override
  public Path getHomeDirectory() {
    return new Path(uri);
  }

  @Override
  public URI getUri() {
    return uri;
  }

  @Override
  public boolean isDistributedFS() {
    return true;
  }

  private record Status(Path getPath, boolean isDir, long getLen) implements FileStatus {
    @Override
    public long getBlockSize() {
      return getLen;
    }

    @Override
    public short getReplication() {
      return 1;
    }

    @Override
    public long getModificationTime() {
      return 0;
    }

    @Override
    public long getAccessTime() {
      return 0;
    }
  }
}
