package io.ingot.core.audit;

import io.ingot.core.partition.WindowSummary;

/** What a parser says on its side output. */
public sealed interface ParserNote {
  /** For the planner. */
  record OfSummary(WindowSummary summary) implements ParserNote {}

  /** For the rejects file. */
  record OfReject(Reject reject) implements ParserNote {}

  /** The rows since the parser's last stats. */
  record OfStats(InputStats stats) implements ParserNote {}
}
