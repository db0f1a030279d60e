package io.ingot.state;

import io.ingot.core.audit.Tally;
import java.io.IOException;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/** Rows read, rows by outcome in their declared order, the time range, and three sets of text. */
public final class TallyCodec extends Codec<Tally> {
  private static final long serialVersionUID = 1L;

  public TallyCodec() {
    super(Tally.class, 1);
  }

  @Override
  public void write(Tally value, DataOutputView out) throws IOException {
    out.writeLong(value.read());
    for (Tally.Outcome outcome : Tally.Outcome.values()) {
      out.writeLong(value.count(outcome));
    }
    out.writeLong(value.earliest());
    out.writeLong(value.latest());
    Wire.writeTexts(value.warnings(), out);
    Wire.writeTexts(value.wantedFields(), out);
    Wire.writeTexts(value.seenFields(), out);
  }

  @Override
  public Tally read(int writtenBy, DataInputView in) throws IOException {
    Tally tally = new Tally();
    tally.addRead(in.readLong());
    for (Tally.Outcome outcome : Tally.Outcome.values()) {
      tally.add(outcome, in.readLong());
    }
    tally.addTimes(in.readLong(), in.readLong());
    Wire.readTexts(tally.warnings(), in);
    Wire.readTexts(tally.wantedFields(), in);
    Wire.readTexts(tally.seenFields(), in);
    return tally;
  }
}
