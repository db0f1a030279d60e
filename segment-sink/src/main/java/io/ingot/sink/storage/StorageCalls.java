package io.ingot.sink.storage;

import io.ingot.core.Messages;
import io.ingot.sink.retry.Backoff;
import io.ingot.sink.retry.TransientException;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.core.fs.FSDataInputStreamWrapper;
import org.apache.flink.core.fs.FSDataOutputStream;
import org.apache.flink.core.fs.FSDataOutputStreamWrapper;
import org.apache.flink.core.fs.UnsupportedFileSystemSchemeException;

/**
 * Decides which failures of a file system are transient. It sits directly on Flink's calls and
 * streams, so a decoder's own IOException over a corrupt file never passes through it.
 */
public final class StorageCalls {
  private StorageCalls() {}

  /** Makes a call that needs a file to exist. */
  public static <T> T reading(Backoff.Call<T> call) throws IOException {
    try {
      return call.make();
    } catch (FileNotFoundException | NoSuchFileException | EOFException e) {
      throw e;
    } catch (IOException e) {
      throw classify(e);
    }
  }

  /** Makes any other call. */
  public static <T> T call(Backoff.Call<T> call) throws IOException {
    try {
      return call.make();
    } catch (IOException e) {
      throw classify(e);
    }
  }

  public static void run(Backoff.Action action) throws IOException {
    try {
      action.run();
    } catch (IOException e) {
      throw classify(e);
    }
  }

  private static IOException classify(IOException failure) {
    return failure instanceof TransientException
            || failure instanceof AccessDeniedException
            || failure instanceof UnsupportedFileSystemSchemeException
        ? failure
        : new TransientException(Messages.cause(failure), failure);
  }

  static FSDataInputStream classifying(FSDataInputStream in) {
    return new FSDataInputStreamWrapper(in) {
      @Override
      public void seek(long position) throws IOException {
        reading(
            () -> {
              in.seek(position);
              return in;
            });
      }

      @Override
      public int read() throws IOException {
        try {
          return in.read();
        } catch (IOException e) {
          throw classify(e);
        }
      }

      @Override
      public int read(byte[] bytes) throws IOException {
        return read(bytes, 0, bytes.length);
      }

      @Override
      public int read(byte[] bytes, int from, int length) throws IOException {
        try {
          return in.read(bytes, from, length);
        } catch (IOException e) {
          throw classify(e);
        }
      }

      @Override
      public long skip(long bytes) throws IOException {
        return call(() -> in.skip(bytes));
      }
    };
  }

  static FSDataOutputStream classifying(FSDataOutputStream out) {
    return new FSDataOutputStreamWrapper(out) {
      @Override
      public void write(int value) throws IOException {
        try {
          out.write(value);
        } catch (IOException e) {
          throw classify(e);
        }
      }

      @Override
      public void write(byte[] bytes) throws IOException {
        write(bytes, 0, bytes.length);
      }

      @Override
      public void write(byte[] bytes, int from, int length) throws IOException {
        try {
          out.write(bytes, from, length);
        } catch (IOException e) {
          throw classify(e);
        }
      }

      @Override
      public void flush() throws IOException {
        run(out::flush);
      }

      @Override
      public void sync() throws IOException {
        run(out::sync);
      }

      @Override
      public void close() throws IOException {
        run(out::close);
      }
    };
  }
}
