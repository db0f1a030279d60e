package io.ingot.input.chunk;

import io.ingot.core.bytes.Bytes;
import io.ingot.input.file.InputFile;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/**
 * Turns places in chunks into line numbers. A reader that starts in mid-file does not know its
 * line, and clean input never asks, so lines are counted only once a bad row needs them.
 */
public final class LineFinder {
  private final TextOpener opener;
  private @Nullable InputFile file;
  private long offset;
  private long line;

  public LineFinder(TextOpener opener) {
    this.opener = opener;
  }

  /** The line of a place in a chunk, counting from 1. */
  public long lineAt(Chunk chunk, int at) {
    if (!chunk.file().equals(file) || offset > chunk.offset() + at) {
      file = chunk.file();
      offset = 0;
      line = 1;
    }
    if (offset < chunk.offset()) {
      readUpTo(chunk);
    }
    count(chunk.bytes(), (int) (offset - chunk.offset()), at);
    return line;
  }

  /** Keeps up with a file that has had a bad row, so that its next one costs no second read. */
  public void pass(Chunk chunk) {
    if (offset >= chunk.offset()
        && offset <= chunk.offset() + chunk.length()
        && chunk.file().equals(file)) {
      count(chunk.bytes(), (int) (offset - chunk.offset()), chunk.length());
    }
  }

  private void readUpTo(Chunk chunk) {
    byte[] bytes = new byte[ChunkReader.CHUNK_BYTES + Bytes.SLACK];
    try (InputStream in = opener.open(chunk.file(), offset).in()) {
      while (offset < chunk.offset()) {
        int read =
            in.read(bytes, 0, (int) Math.min(ChunkReader.CHUNK_BYTES, chunk.offset() - offset));
        if (read < 0) {
          throw new EOFException("it has become shorter since the job started");
        }
        count(bytes, 0, read);
      }
    } catch (IOException e) {
      throw chunk.file().unreadable(e);
    }
  }

  private void count(byte[] bytes, int from, int to) {
    for (int at = Bytes.indexOf(bytes, from, to, '\n');
        at < to;
        at = Bytes.indexOf(bytes, at + 1, to, '\n')) {
      line++;
    }
    offset += to - from;
  }
}
