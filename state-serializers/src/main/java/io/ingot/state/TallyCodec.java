package io.ingot.state;

import io.ingot.core.audit.InputStats;
import java.io.IOException;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/** Rows read, rows by outcome in their declared order, the time range, and three sets of text. */
public final class TallyCodec extends Codec<InputStats> {
  private static final long serialVersionUID = 1L;

  public TallyCodec() {
    super(InputStats.class, 1);
  }

  @Override
  public void write(InputStats value, DataOutputView out) throws IOException {
    out.writeLong(value.read());
    for (InputStats.Outcome outcome : InputStats.Outcome.values()) {
      out.writeLong(value.count(outcome));
    }
    out.writeLong(value.earliest());
    out.writeLong(value.latest());
    Wire.writeList(value.warnings(), Wire::writeText, out);
    Wire.writeList(value.wantedFields(), Wire::writeText, out);
    Wire.writeList(value.seenFields(), Wire::writeText, out);
  }

  @Override
  public InputStats read(int writtenBy, DataInputView in) throws IOException {
    InputStats stats = new InputStats();
    stats.addRead(in.readLong());
    for (InputStats.Outcome outcome : InputStats.Outcome.values()) {
      stats.add(outcome, in.readLong());
    }
    stats.addTimes(in.readLong(), in.readLong());
    stats.warnings().addAll(Wire.readList(Wire::readText, in));
    stats.wantedFields().addAll(Wire.readList(Wire::readText, in));
    stats.seenFields().addAll(Wire.readList(Wire::readText, in));
    return stats;
  }
}
