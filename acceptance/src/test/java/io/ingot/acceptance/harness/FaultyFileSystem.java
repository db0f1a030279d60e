package io.ingot.acceptance.harness;

import java.io.Closeable;
import java.io.IOException;
import java.net.URI;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.core.fs.FSDataInputStreamWrapper;
import org.apache.flink.core.fs.FSDataOutputStream;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.FileSystemFactory;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.fs.local.LocalFileSystem;

/**
 * Takes the place of Flink's local file system in tests. It is the real one, but below a folder
 * that a test names it can fail, lose bytes or stall.
 */
public final class FaultyFileSystem extends LocalFileSystem {
  private static final Map<String, Faults> BY_FOLDER = new ConcurrentHashMap<>();

  /** What happens to one file that is being written. */
  public enum Fault {
    NONE,
    FULL_DISK,
    FAILS_ON_CLOSE,
    TRUNCATED
  }

  /** Decides the faults below one folder. */
  public interface Faults {
    default Fault onCreate(String path) throws IOException {
      return Fault.NONE;
    }

    default void onOpen(String path) throws IOException {}

    /** Whether a file that is being opened fails once it is read. */
    default boolean breaksOnRead(String path) {
      return false;
    }

    default void onRename(String from, String to) throws IOException {}
  }

  /** Listed as a service in the test resources. */
  public static final class Factory implements FileSystemFactory {
    @Override
    public String getScheme() {
      return "file";
    }

    @Override
    public FileSystem create(URI uri) {
      return new FaultyFileSystem();
    }
  }

  /** Injects faults until the result is closed. */
  public static Closeable inject(java.nio.file.Path folder, Faults faults) {
    BY_FOLDER.put(folder + "/", faults);
    return () -> BY_FOLDER.remove(folder + "/");
  }

  /** Until the result is closed, the disk is full for the paths that match. */
  public static Closeable fullDisk(java.nio.file.Path folder, Predicate<String> paths) {
    return inject(
        folder,
        new Faults() {
          @Override
          public Fault onCreate(String path) {
            return paths.test(path) ? Fault.FULL_DISK : Fault.NONE;
          }
        });
  }

  private static Faults faults(Path path) {
    return BY_FOLDER.entrySet().stream()
        .filter(entry -> path.getPath().startsWith(entry.getKey()))
        .map(Map.Entry::getValue)
        .findFirst()
        .orElse(new Faults() {});
  }

  @Override
  public FSDataInputStream open(Path path) throws IOException {
    faults(path).onOpen(path.getPath());
    FSDataInputStream real = super.open(path);
    return !faults(path).breaksOnRead(path.getPath())
        ? real
        : new FSDataInputStreamWrapper(real) {
          @Override
          public int read(byte[] bytes, int from, int length) throws IOException {
            throw new IOException("Connection reset");
          }
        };
  }

  @Override
  public boolean rename(Path from, Path to) throws IOException {
    faults(from).onRename(from.getPath(), to.getPath());
    return super.rename(from, to);
  }

  @Override
  public FSDataOutputStream create(Path path, WriteMode mode) throws IOException {
    Fault fault = faults(path).onCreate(path.getPath());
    FSDataOutputStream real = super.create(path, mode);
    return fault == Fault.NONE ? real : new FaultyStream(real, fault);
  }

  private static final class FaultyStream extends FSDataOutputStream {
    private static final int ROOM = 20;

    private final FSDataOutputStream real;
    private final Fault fault;
    private long position;

    FaultyStream(FSDataOutputStream real, Fault fault) {
      this.real = real;
      this.fault = fault;
    }

    @Override
    public void write(int b) throws IOException {
      if (position++ < ROOM) {
        real.write(b);
      } else if (fault == Fault.FULL_DISK) {
        throw new IOException("No space left on device");
      }
    }

    @Override
    public long getPos() {
      return position;
    }

    @Override
    public void flush() {}

    @Override
    public void sync() {}

    @Override
    public void close() throws IOException {
      real.close();
      if (fault == Fault.FAILS_ON_CLOSE) {
        throw new IOException("the upload was refused");
      }
    }
  }
}
