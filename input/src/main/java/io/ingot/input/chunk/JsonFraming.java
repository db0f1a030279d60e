package io.ingot.input.chunk;

import static io.ingot.input.chunk.Framing.INCOMPLETE;

import io.ingot.core.bytes.Bytes;
import java.util.BitSet;

/**
 * Finds the rows of a JSON document: text whose objects stand in an array or take several lines. It
 * only pairs up quotes and brackets, and leaves all other checks to the parser.
 */
public final class JsonFraming {
  private static final int BROKEN = -2;

  /** A file is taken for JSON lines once this many of its rows, or bytes, look like that. */
  private static final int TELLING_ROWS = 16;

  private static final int TELLING_BYTES = 64 << 10;

  /** How a file holds its rows. */
  enum Shape {
    LINES,
    DOCUMENT,
    /** It takes more bytes to tell. */
    UNKNOWN
  }

  private JsonFraming() {}

  /** Judges a file by its start. A broken row is no evidence for either shape. */
  static Shape shape(byte[] bytes, int to, boolean endOfInput) {
    for (int at = 0, rows = 0; rows < TELLING_ROWS && at < TELLING_BYTES; ) {
      int start = skipSeparators(bytes, at, to);
      int end = start == to ? INCOMPLETE : rowEnd(bytes, start, to, endOfInput);
      if (rows == 0 && Bytes.indexOf(bytes, at, start, '[') < start && start < to) {
        return Shape.DOCUMENT;
      } else if (end == INCOMPLETE) {
        boolean empty = rows == 0 && Bytes.indexOf(bytes, at, start, '[') < start;
        return !endOfInput ? Shape.UNKNOWN : empty ? Shape.DOCUMENT : Shape.LINES;
      } else if (bytes[start] == '{') {
        if (Bytes.indexOf(bytes, start, end, '\n') < end && pairedEnd(bytes, start, to) == end) {
          return Shape.DOCUMENT;
        }
        rows++;
      }
      at = end;
    }
    return Shape.LINES;
  }

  /** Passes white space, byte-order marks, commas, and the brackets of an array of rows. */
  public static int skipSeparators(byte[] bytes, int from, int to) {
    int at = from;
    while (at < to) {
      byte b = bytes[at];
      if (isSpace(b) || b == ',' || b == ']' || (b == '[' && opensRows(bytes, at, to))) {
        at++;
      } else if (at + 3 <= to && Framing.skipByteOrderMark(bytes, at) > at) {
        at += 3;
      } else {
        break;
      }
    }
    return at;
  }

  /** A line such as "[INFO] started" opens no array. */
  private static boolean opensRows(byte[] bytes, int bracket, int to) {
    int at = skipIndent(bytes, bracket + 1, to);
    return at == to || bytes[at] == '{' || bytes[at] == ']' || isLineBreak(bytes[at]);
  }

  /** The end of the row, good or bad, that starts at a place; or -1 if that takes more bytes. */
  public static int rowEnd(byte[] bytes, int start, int to, boolean endOfInput) {
    int before = start - 1;
    while (before >= 0 && isSpace(bytes[before])) {
      before--;
    }
    int end = commentEnd(bytes, start, to);
    if (end == start) {
      boolean isElement = before >= 0 && bytes[before] == ',';
      end = bytes[start] == '{' || isElement ? pairedEnd(bytes, start, to) : BROKEN;
    }
    return end == BROKEN || (end == INCOMPLETE && endOfInput)
        ? brokenEnd(bytes, start, to, endOfInput)
        : end;
  }

  /**
   * The end of the value at a place. It is broken as soon as a quote or bracket stands where none
   * can, so that a row that is not closed does not swallow the next.
   */
  private static int pairedEnd(byte[] bytes, int start, int to) {
    BitSet arrays = new BitSet();
    int depth = 0;
    byte previous = ':';
    for (int at = start; at < to; at++) {
      byte b = bytes[at];
      if (depth == 0 && (b == ',' || b == ']' || isLineBreak(b))) {
        return at;
      } else if (b == '"' || b == '\'') {
        if (previous != ':' && previous != ',' && previous != '{' && previous != '[') {
          return BROKEN;
        }
        at = closingQuote(bytes, at, to);
        if (at < to && bytes[at] == '\n') {
          return BROKEN;
        }
      } else if (b == '{' || b == '[') {
        if (previous != ':' && !(arrays.get(depth) && (previous == ',' || previous == '['))) {
          return BROKEN;
        }
        arrays.set(++depth, b == '[');
      } else if (b == '}' || b == ']') {
        if (depth == 0 || arrays.get(depth) != (b == ']')) {
          return BROKEN;
        } else if (--depth == 0) {
          return at + 1;
        }
      } else if (isSpace(b)) {
        continue;
      } else if (commentEnd(bytes, at, to) != at) {
        int end = commentEnd(bytes, at, to);
        at = end == INCOMPLETE ? to : end - 1;
        continue;
      }
      previous = b;
    }
    return INCOMPLETE;
  }

  /** The quote that closes a string, or else the line feed or the end that cuts it short. */
  private static int closingQuote(byte[] bytes, int opening, int to) {
    int at = opening + 1;
    while (at < to && bytes[at] != bytes[opening] && bytes[at] != '\n') {
      at += bytes[at] == '\\' && bytes[at + 1] != '\n' ? 2 : 1;
    }
    return at;
  }

  /**
   * The end of a comment, which a featureSpec may allow, or the same place if none starts there.
   */
  private static int commentEnd(byte[] bytes, int from, int to) {
    if (bytes[from] != '/' && bytes[from] != '#') {
      return from;
    }
    boolean isBlock = bytes[from] == '/' && bytes[from + 1] == '*';
    if (bytes[from] == '/' && !isBlock && bytes[from + 1] != '/') {
      return from + 1 < to ? from : INCOMPLETE;
    }
    for (int at = from + 1; at < to; at++) {
      if (isBlock && at > from + 2 && bytes[at] == '/' && bytes[at - 1] == '*') {
        return at + 1;
      } else if (!isBlock && isLineBreak(bytes[at])) {
        return at;
      }
    }
    return INCOMPLETE;
  }

  /**
   * A broken row reaches to the next bracket that starts a line and is indented no deeper than the
   * row. One that starts in mid-line may have run over other rows, so it never stops before the
   * closing bracket of its array: the parser then finds the array unclosed, and fails.
   */
  private static int brokenEnd(byte[] bytes, int start, int to, boolean endOfInput) {
    int lineStart = start;
    while (lineStart > 0 && isIndent(bytes[lineStart - 1])) {
      lineStart--;
    }
    boolean startsLine = lineStart > 0 && isLineBreak(bytes[lineStart - 1]);
    int indent = startsLine ? start - lineStart : 0;
    for (int at = start; at < to; at++) {
      int first = isLineBreak(bytes[at]) ? skipIndent(bytes, at + 1, to) : to;
      if (first < to && first - at - 1 <= indent) {
        if (bytes[first] == '}') {
          return first + 1;
        } else if (bytes[first] == '{'
            || bytes[first] == '['
            || (bytes[first] == ']' && startsLine)) {
          return at;
        }
      }
    }
    return endOfInput ? to : INCOMPLETE;
  }

  private static int skipIndent(byte[] bytes, int from, int to) {
    int at = from;
    while (at < to && isIndent(bytes[at])) {
      at++;
    }
    return at;
  }

  private static boolean isSpace(byte b) {
    return isIndent(b) || isLineBreak(b);
  }

  private static boolean isIndent(byte b) {
    return b == ' ' || b == '\t';
  }

  private static boolean isLineBreak(byte b) {
    return b == '\n' || b == '\r';
  }
}
