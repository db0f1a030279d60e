package io.ingot.state;

import io.ingot.core.audit.ParserNote;
import io.ingot.core.audit.Reject;
import java.io.IOException;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/**
 * A tag for the kind of note, then the note. These only cross the network, and are never stored.
 */
public final class ParserNoteCodec extends Codec<ParserNote> {
  private static final long serialVersionUID = 1L;

  public ParserNoteCodec() {
    super(ParserNote.class, 1);
  }

  @Override
  public void write(ParserNote value, DataOutputView out) throws IOException {
    if (value instanceof ParserNote.OfSummary note) {
      out.writeByte(0);
      new WindowSummaryCodec().write(note.summary(), out);
    } else if (value instanceof ParserNote.OfStats note) {
      out.writeByte(1);
      new TallyCodec().write(note.stats(), out);
    } else {
      Reject reject = ((ParserNote.OfReject) value).reject();
      out.writeByte(2);
      Wire.writeText(reject.source(), out);
      out.writeInt(reject.partition());
      out.writeLong(reject.place());
      Wire.writeText(reject.reason(), out);
      out.writeBoolean(reject.kept());
      Wire.writeText(reject.row(), out);
    }
  }

  @Override
  public ParserNote read(int writtenBy, DataInputView in) throws IOException {
    return switch (in.readByte()) {
      case 0 -> new ParserNote.OfSummary(new WindowSummaryCodec().read(1, in));
      case 1 -> new ParserNote.OfStats(new TallyCodec().read(1, in));
      default ->
          new ParserNote.OfReject(
              new Reject(
                  Wire.readText(in),
                  in.readInt(),
                  in.readLong(),
                  Wire.readText(in),
                  in.readBoolean(),
                  Wire.readText(in)));
    };
  }
}
