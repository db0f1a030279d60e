package io.ingot.sink.dictionary;

import com.google.common.util.concurrent.Uninterruptibles;
import io.ingot.core.IngotException;
import io.ingot.sink.storage.Location;
import io.ingot.sink.storage.RunStart;
import io.ingot.sink.storage.StoredJson;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.Serializable;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Makes a job a dictionary's only writer. The job writes a claim under a name of its own and then
 * lists the claims: of two that overlap, at least one sees the other. That needs no conditional
 * write, which Flink's S3 file systems do not have.
 *
 * @param key names the claim
 */
public record DictionaryLock(DictionaryStore store, String key, Claim claim)
    implements Serializable {
  private static final int TRIES = 6;

  /**
   * Who holds a lock.
   *
   * @param job the same for a rerun
   * @param start its target describes the job to people
   */
  public record Claim(String job, RunStart start) implements Serializable {
    /**
     * A rerun cannot see a process on another machine, and takes it for the one that it replaces.
     */
    boolean yieldsTo(Claim other) {
      return start.processHasDied() || (job.equals(other.job) && !start.isOnThisMachine());
    }
  }

  /** Takes the lock or keeps it, or says who has it. */
  public void acquire() throws IOException {
    for (int tries = 1; !tryAcquire(); tries++) {
      for (Map.Entry<Location, Claim> holder :
          tries < TRIES ? Set.<Map.Entry<Location, Claim>>of() : rivals(true).entrySet()) {
        RunStart start = holder.getValue().start;
        throw new IngotException(
            "the dictionary "
                + store.folder()
                + " is locked by "
                + start.target()
                + ", "
                + start.describe()
                + ". Wait for it to end; if it is gone for good, delete "
                + holder.getKey(),
            new IOException());
      }
      // The other may have stepped back too.
      Uninterruptibles.sleepUninterruptibly(
          Duration.ofMillis(ThreadLocalRandom.current().nextInt(100)));
    }
  }

  public boolean tryAcquire() throws IOException {
    if (own().entry() == null && rivals(true).isEmpty()) {
      StoredJson.create(own(), "claim", claim);
    }
    boolean alone = own().entry() != null && rivals(true).isEmpty();
    if (!alone) {
      release();
    }
    return alone;
  }

  /** Whether another job may hold the lock. It changes nothing. */
  public boolean isTaken() throws IOException {
    return !rivals(false).isEmpty();
  }

  public void release() throws IOException {
    own().delete();
  }

  private Map<Location, Claim> rivals(boolean deletesStale) throws IOException {
    Map<Location, Claim> rivals = new TreeMap<>();
    for (Location.Entry file :
        own().parent().list(name -> name.matches("[\\w-]+\\.json") && !name.equals(own().name()))) {
      try {
        Claim other = StoredJson.read(file.location(), "claim", Claim.class);
        if (!other.yieldsTo(claim)) {
          rivals.put(file.location(), other);
        } else if (deletesStale) {
          file.location().delete();
        }
      } catch (FileNotFoundException e) {
        // It was released since the listing.
      }
    }
    return rivals;
  }

  private Location own() {
    return store.folder().child("locks").child(key + ".json");
  }
}
