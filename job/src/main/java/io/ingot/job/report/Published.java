package io.ingot.job.report;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.core.Messages;
import io.ingot.druid.overlord.LoadWaiter;
import io.ingot.druid.publish.Descriptors;
import io.ingot.druid.publish.Publisher;
import io.ingot.druid.record.Receipt;
import java.io.IOException;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * What some commits did at a target, for a report.
 *
 * @param segments how many files they made visible
 * @param receipts Druid's, to wait for
 */
public record Published(
    String target,
    long segments,
    boolean nothingNew,
    List<String> replaced,
    List<Receipt> receipts) {
  private static final int REPLACED_SHOWN = 10;

  public static Published of(String target, List<Publisher.Outcome> outcomes) {
    List<Receipt> fresh =
        outcomes.stream()
            .filter(outcome -> !outcome.earlier())
            .map(Publisher.Outcome::receipt)
            .toList();
    return new Published(
        target,
        fresh.stream()
            .flatMap(receipt -> receipt.segments().stream())
            .filter(segment -> !Descriptors.isTombstone(segment))
            .count(),
        fresh.isEmpty(),
        fresh.stream().flatMap(receipt -> receipt.replaced().stream()).toList(),
        outcomes.stream().map(Publisher.Outcome::receipt).toList());
  }

  /** Returns once Druid serves the segments, or at once without a waiter. */
  public void await(@Nullable LoadWaiter waiter) throws IOException {
    if (waiter != null) {
      for (Receipt receipt : receipts) {
        waiter.await(receipt.segments());
      }
    }
  }

  public ObjectNode addTo(ObjectNode json) {
    json.put("target", target).put("alreadyPublished", nothingNew());
    replaced().forEach(json.putArray("replaced")::add);
    return json;
  }

  public String text() {
    if (nothingNew()) {
      return "Already published to " + target + "; nothing has changed.";
    }

    StringJoiner text = new StringJoiner("\n  ");
    text.add(
        "Published "
            + Messages.count(segments(), "segment")
            + " to "
            + target
            + (replaced.isEmpty() ? "" : ", replacing " + Messages.number(replaced.size()) + ":"));
    replaced.stream().limit(REPLACED_SHOWN).forEach(text::add);
    if (replaced.size() > REPLACED_SHOWN) {
      text.add(
          "and "
              + Messages.number(replaced.size() - REPLACED_SHOWN)
              + " more, named in the run's receipt");
    }
    return text.toString();
  }
}
