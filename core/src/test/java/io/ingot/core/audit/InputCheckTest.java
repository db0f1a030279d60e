package io.ingot.core.audit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.ingot.core.time.Bucketing;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which inputs may be committed, and what the error says of the others. */
class InputCheckTest {
  private static final Bucketing DAYS = new Bucketing("\"DAY\"", "\"NONE\"", List.of());

  private static InputStats stats(long read, long dropped, long keptWithNull) {
    InputStats stats = new InputStats();
    stats.addRead(read);
    stats.add(InputStats.Outcome.PROCESSED, read - dropped - keptWithNull);
    stats.add(InputStats.Outcome.PROCESSED_WITH_ERROR, keptWithNull);
    stats.add(InputStats.Outcome.UNPARSEABLE, dropped);
    return stats;
  }

  @ParameterizedTest
  @CsvSource({
    "1000, 10, 0, false, false",
    "1000, 11, 0, true, false",
    "1000, 5, 6, true, false",
    "1000, 0, 100, true, true",
    "3, 2, 0, true, true",
    "2, 1, 0, true, false",
    "100000, 1000, 0, false, false"
  })
  void theShareOfBadRowsIsLimitedUnlessTheSpecSetsALimit(
      long read, long dropped, long kept, boolean batchFails, boolean startFails) {
    InputStats stats = stats(read, dropped, kept);
    InputCheck byDefault = new InputCheck(BadRowLimit.DEFAULT);

    assertThat(catchThrowable(() -> byDefault.checkBatch(stats, DAYS)) != null)
        .isEqualTo(batchFails);
    assertThat(catchThrowable(() -> byDefault.checkStreamSample(stats)) != null)
        .isEqualTo(startFails);
    assertThat(catchThrowable(() -> new InputCheck(BadRowLimit.of(1000)).checkBatch(stats, DAYS)))
        .isNull();
  }

  @Test
  void theErrorShowsTheCommonestCauseAndTheWayOut() {
    InputCheck check = new InputCheck(BadRowLimit.DEFAULT);
    check.add(
        new Reject("a.csv", Reject.IN_FILE, 1, "field \"n\": \"x\" is not a number", true, ""));
    for (String day : List.of("May", "June", "July")) {
      check.add(
          new Reject(
              "a.csv", Reject.IN_FILE, 7, "field \"t\": \"" + day + "\" is no time", false, day));
    }

    assertThatThrownBy(() -> check.checkBatch(stats(10, 3, 1), DAYS))
        .hasMessageContainingAll(
            "4 of 10 rows are bad (40.0%)",
            "in 3 rows", "a.csv, line 7", "May", "maxParseExceptions");
  }

  @ParameterizedTest
  @CsvSource(
      ignoreLeadingAndTrailingWhitespace = false,
      value = {"Shop,true", " shop,true", "SHOP\u00a0,true", "shops,false", "ID,false"})
  void aFieldInAnotherSpellingIsNamed(String inInput, boolean fails) {
    InputStats stats = stats(1, 0, 0);
    stats.wantedFields().addAll(List.of("shop", "id", "ID"));
    stats.seenFields().add(inInput);

    Throwable error = catchThrowable(() -> new InputCheck(BadRowLimit.ANY).checkBatch(stats, DAYS));

    if (fails) {
      assertThat(error).hasMessageContainingAll("\"shop\"", '"' + inInput + '"');
    } else {
      assertThat(error).isNull();
    }
  }
}
