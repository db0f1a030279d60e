package io.ingot.input.text;

import io.ingot.core.bytes.Bytes;
import io.ingot.core.field.BadValueException;
import io.ingot.core.field.Field;
import io.ingot.input.row.InputFields;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Reads a JSON object's top-level fields. Rows mostly repeat their keys in the same order, so each
 * key remembers the one that followed it, and checking that guess is a compare of two words.
 */
final class JsonScanner {
  /** Past this many, keys are looked up each time: the input has data for names. */
  private static final int MAX_KEYS = 10_000;

  private final InputFields fields;
  private final MalformedText malformed;
  private final Predicate<String> discovers;
  private final JsonValues values = new JsonValues();
  private final Map<ByteBuffer, Key> keys = new HashMap<>();
  private final Field name = new Field("");

  /** Stands before the first key. Having no text, it matches no input. */
  private final Key beginning = new Key(new byte[0], null);

  private int keyEnd;

  /** A key as the input spells it, from after the brace or comma up to its value. */
  private static final class Key {
    final byte[] text;
    final long head;
    final long headMask;
    final long tail;
    final @Nullable Field field;
    Key next = this;
    Key otherNext = this;

    Key(byte[] text, @Nullable Field field) {
      this.text = text;
      this.field = field;
      headMask = text.length < Long.BYTES ? ~(-1L << (text.length << 3)) : -1;
      head = text.length == 0 ? -1 : Bytes.getLong(Bytes.withSlack(text), 0) & headMask;
      tail = text.length > Long.BYTES ? Bytes.getLong(text, text.length - Long.BYTES) : 0;
    }

    boolean standsAt(byte[] bytes, int at) {
      int length = text.length;
      if ((Bytes.getLong(bytes, at) & headMask) != head) {
        return false;
      }
      if (length <= 2 * Long.BYTES) {
        return length <= Long.BYTES || Bytes.getLong(bytes, at + length - Long.BYTES) == tail;
      }
      return Bytes.startsWith(bytes, at, bytes.length, text);
    }
  }

  /** The predicate tells whether a name would become a discovered dimension. */
  JsonScanner(InputFields fields, MalformedText malformed, Predicate<String> discovers) {
    this.fields = fields;
    this.malformed = malformed;
    this.discovers = discovers;
  }

  /** See {@link JsonValues#hasMalformedText}. */
  boolean hasMalformedText() {
    return values.hasMalformedText();
  }

  /** Reads the object at a place, and returns the place after it. */
  int readObject(byte[] bytes, int from) throws BadValueException {
    values.beginRecord(from);
    if (bytes[from] != '{') {
      throw bytes[from] == '['
          ? new BadValueException(
              "expected a JSON object, found '['; an array must hold objects, and cannot follow JSON lines")
          : values.expected("'{'", bytes, from);
    }
    int at = from + 1;
    if (bytes[at] != '"' && bytes[JsonValues.skipSpace(bytes, at)] == '}') {
      return JsonValues.skipSpace(bytes, at) + 1;
    }
    Key key = beginning;
    while (true) {
      Key guess = key.next;
      if (guess.standsAt(bytes, at)) {
        key = guess;
        at += guess.text.length;
      } else {
        key = findKey(key, bytes, at);
        at = keyEnd;
      }
      at = values.read(bytes, at, key.field);
      if (bytes[at] != ',') {
        at = JsonValues.skipSpace(bytes, at);
        if (bytes[at] == '}') {
          return at + 1;
        } else if (bytes[at] != ',') {
          throw values.expected("',' or '}'", bytes, at);
        }
      }
      at++;
    }
  }

  private Key findKey(Key previous, byte[] bytes, int at) throws BadValueException {
    Key key = previous.otherNext;
    if (!key.standsAt(bytes, at)) {
      int end =
          JsonValues.skipSpace(bytes, values.readKey(bytes, JsonValues.skipSpace(bytes, at), name));
      key = keys.get(ByteBuffer.wrap(bytes, at, end - at));
      if (key == null) {
        String text = name.text();
        boolean isMalformed = values.hasMalformedText() && MalformedText.isIn(text);
        key =
            new Key(
                Arrays.copyOfRange(bytes, at, end),
                isMalformed ? offerMalformed(text) : fields.offer(text));
        if (isMalformed || keys.size() >= MAX_KEYS || key.text.length > 1000) {
          keyEnd = end;
          return key;
        }
        keys.put(ByteBuffer.wrap(key.text), key);
      }
    }
    previous.otherNext = previous.next;
    previous.next = key;
    keyEnd = at + key.text.length;
    return key;
  }

  /** A malformed name loses its value, which is a flaw if that would have been stored. */
  private @Nullable Field offerMalformed(String text) {
    if (fields.isWanted(MalformedText.asInDruid(text))) {
      return fields.offer(MalformedText.asInDruid(text));
    } else if (discovers.test(MalformedText.asInDruid(text)) || malformed.resemblesWanted(text)) {
      fields.spoil(name, malformed.badName(text));
    }
    return null;
  }
}
