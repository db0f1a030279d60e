package io.ingot.druid.record;

import io.ingot.sink.storage.Location;
import io.ingot.sink.storage.RunFolder;
import io.ingot.sink.storage.SegmentPaths;
import java.io.IOException;
import java.util.List;

/**
 * A run that writes for Druid. Its records are {@code commit-ID.json}, a CommitRecord, and {@code
 * receipt-ID-TARGET.json}, a Receipt.
 */
public final class Run extends RunFolder {
  private static final long serialVersionUID = 1L;

  public Run(RunFolder folder) {
    super(folder);
  }

  /** The runs in a datasource's folder, oldest first. */
  public static List<Run> list(Location folder) throws IOException {
    return all(folder).stream().map(Run::new).toList();
  }

  /** The runs of the same job, this one among them, oldest first. */
  public List<Run> siblings() throws IOException {
    return list(folder()).stream().filter(run -> run.job().equals(job())).toList();
  }

  /** Writes a record, and returns false if it was already there. */
  public boolean add(CommitRecord record) throws IOException {
    return addOnce("commit", record.id(), record);
  }

  public void add(Receipt receipt) throws IOException {
    addOnce("receipt", receipt.commit() + "-" + SegmentPaths.hash(receipt.target(), 8), receipt);
  }

  /** There are several if the job failed over and built its files again. At most one lands. */
  public List<CommitRecord> records() throws IOException {
    return readAll("commit", CommitRecord.class);
  }

  public List<Receipt> receipts() throws IOException {
    return readAll("receipt", Receipt.class);
  }

  /** Deletes the record of a commit that can never land. */
  public void remove(CommitRecord record) throws IOException {
    own().child("commit-" + record.id() + ".json").delete();
  }
}
