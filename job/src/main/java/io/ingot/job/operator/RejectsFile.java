package io.ingot.job.operator;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.ingot.core.audit.Reject;
import io.ingot.io.storage.Location;
import java.io.IOException;
import org.apache.flink.core.fs.FSDataOutputStream;

/**
 * A file of tolerated bad rows, as JSON lines of {@code file}, {@code line}, {@code reason}, {@code
 * kept} and {@code row}. A Kafka record has {@code topic}, {@code partition} and {@code offset} for
 * the first two.
 */
final class RejectsFile {
  private final Location location;
  private final FSDataOutputStream out;
  private final JsonGenerator json;

  RejectsFile(Location location) throws IOException {
    this.location = location;
    out = location.create();
    json = new JsonFactory().setRootValueSeparator(null).createGenerator(out);
  }

  void add(Reject reject) throws IOException {
    json.writeStartObject();
    if (reject.partition() < 0) {
      json.writeStringField("file", reject.source());
      json.writeNumberField(
          reject.partition() == Reject.IN_FILE ? "line" : "rowNumber", reject.place());
    } else {
      json.writeStringField("topic", reject.source());
      json.writeNumberField("partition", reject.partition());
      json.writeNumberField("offset", reject.place());
    }
    json.writeStringField("reason", reject.reason());
    json.writeBooleanField("kept", reject.kept());
    json.writeStringField("row", reject.row());
    json.writeEndObject();
    json.writeRaw('\n');
  }

  Location finish() throws IOException {
    json.flush();
    location.finish(out);
    return location;
  }

  void discard() throws IOException {
    try {
      out.close();
    } finally {
      location.delete();
    }
  }
}
