package io.ingot.job.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.ingot.core.Messages;
import io.ingot.druid.overlord.LoadWaiter;
import io.ingot.druid.publish.Descriptors;
import io.ingot.druid.publish.Publisher;
import io.ingot.druid.record.Receipt;
import java.io.IOException;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What some commits did at a target, for a report. */
record Published(String target, List<Publisher.Outcome> outcomes) {
  private static final int REPLACED_SHOWN = 10;

  /** The files that this command made visible. */
  long segments() {
    return fresh()
        .flatMap(receipt -> receipt.segments().stream())
        .filter(segment -> !Descriptors.isTombstone(segment))
        .count();
  }

  private boolean nothingNew() {
    return outcomes.stream().allMatch(Publisher.Outcome::earlier);
  }

  private Stream<Receipt> fresh() {
    return outcomes.stream().filter(outcome -> !outcome.earlier()).map(Publisher.Outcome::receipt);
  }

  private List<String> replaced() {
    return fresh().flatMap(receipt -> receipt.replaced().stream()).toList();
  }

  /** Returns once Druid serves the segments, or at once without a waiter. */
  void await(@Nullable LoadWaiter waiter) throws IOException {
    if (waiter != null) {
      for (Publisher.Outcome outcome : outcomes) {
        waiter.await(outcome.receipt().segments());
      }
    }
  }

  ObjectNode addTo(ObjectNode json) {
    json.put("target", target).put("alreadyPublished", nothingNew());
    replaced().forEach(json.putArray("replaced")::add);
    return json;
  }

  String text() {
    if (nothingNew()) {
      return "Already published to " + target + "; nothing has changed.";
    }
    List<String> replaced = replaced();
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
