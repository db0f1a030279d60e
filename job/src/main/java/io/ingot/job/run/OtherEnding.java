package io.ingot.job.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.ingot.job.operator.Books;
import io.ingot.job.report.Published;
import io.ingot.job.report.Report;
import io.ingot.sink.Ending;
import io.ingot.sink.storage.RunFolder;
import io.ingot.sink.table.Landed;
import io.ingot.sink.table.TableFolder;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** What follows a batch's commit to a target that is not Druid. */
record OtherEnding(RunFolder run, Instant started) implements Ending {
  @Override
  public void afterCommit() throws IOException {
    run.report().replace((report().json() + "\n").getBytes(UTF_8));
    run.markEnded();
  }

  Report report() throws IOException {
    Landed landed = run.readAll(TableFolder.LANDED, Landed.class).get(0);
    int changed = landed.segments().size() - landed.unchanged();
    return new Report(
        Books.readFrom(run.books()),
        landed.segments(),
        run.folder(),
        new Published(
            landed.target(),
            changed,
            changed == 0 && landed.replaced().isEmpty(),
            landed.replaced(),
            List.of()),
        Map.of(),
        started);
  }
}
