package io.ingot.job.plan;

import java.io.Serializable;

/** When a job's windows close. */
public sealed interface EventTime extends Serializable permits EventTime.AtEndOfInput, StreamTime {
  /** The input is in no order of time, so every window closes when it ends. */
  record AtEndOfInput() implements EventTime {}
}
