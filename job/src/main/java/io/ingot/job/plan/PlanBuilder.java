package io.ingot.job.plan;

import com.fasterxml.jackson.databind.node.MissingNode;
import io.ingot.core.IngotException;
import io.ingot.core.Messages;
import io.ingot.core.schema.ColumnLimit;
import io.ingot.core.spec.SpecNode;
import io.ingot.input.row.RowSpec;
import io.ingot.job.plan.IngestPlan.PlannedTable;
import io.ingot.sink.commit.Intent;
import io.ingot.sink.targets.Projection;
import io.ingot.sink.targets.TableSpec;
import io.ingot.sink.targets.Target;
import io.ingot.sink.targets.TargetContext;
import io.ingot.sink.targets.TargetFactory;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Makes an {@link IngestPlan} from typed parts. Every front end ends here, and none needs JSON. */
public final class PlanBuilder {
  private final String name;
  private final RowSpec rows;
  private final Mode mode;
  private final Intent intent;
  private TargetFactory factory = TargetFactory.named(TargetFactory.DEFAULT);
  private SpecNode options = new SpecNode(MissingNode.getInstance(), "", warning -> {});
  private boolean dynamic;
  private List<Projection> projections = List.of();
  private List<ViewSpec> views = List.of();
  private Destination destination = Destination.NONE;

  /** Starts a plan for one table of the default target, with that target's default options. */
  public PlanBuilder(String name, RowSpec rows, Mode mode, Intent intent) {
    this.name = name;
    this.rows = rows;
    this.mode = mode;
    this.intent = intent;
  }

  /** See {@link TargetFactory#plan} for the options. */
  public PlanBuilder target(TargetFactory chosen, SpecNode spec) {
    factory = chosen;
    options = spec;
    return this;
  }

  /** Says whether rows are spread by size alone, so that no reader may prune shards. */
  public PlanBuilder dynamic(boolean bySize) {
    dynamic = bySize;
    return this;
  }

  public PlanBuilder projections(List<Projection> list) {
    projections = list;
    return this;
  }

  public PlanBuilder views(List<ViewSpec> list) {
    views = list;
    return this;
  }

  public PlanBuilder destination(Destination given) {
    destination = given;
    return this;
  }

  /** The base table as it stands so far, from which views are derived. */
  public TableSpec base() {
    return new TableSpec(
        factory.type(),
        name,
        views.isEmpty() ? TableSpec.Role.ALONE : TableSpec.Role.BASE,
        rows.schema(),
        rows.bucketing(),
        rows.timeColumn(),
        rows.partitioning(),
        dynamic,
        projections,
        mode.streams(),
        intent);
  }

  /**
   * Lets the target plan each table, which refuses what it cannot store.
   *
   * @param identity text that is the same whenever the plan makes the same rows of its input
   */
  public IngestPlan build(String identity, TargetContext context) {
    List<PlannedTable> tables = new ArrayList<>(List.of(plan(base(), context)));
    Target base = tables.get(0).target();
    List<View> planned = new ArrayList<>();
    for (ViewSpec view : views) {
      PlannedTable table = plan(view.table(), context);
      if (tables.stream().anyMatch(other -> other.target().name().equals(table.target().name()))) {
        throw view.table()
            .block(options)
            .error(
                "writes the table "
                    + Messages.quote(table.target().name())
                    + ", and so does the base or another view");
      }
      if (mode.streams()) {
        checkHoldsWhatTheBaseDoes(table, base, options);
      }
      tables.add(table);
      planned.add(new View(view.rows(), view.table().bucketing(), table.target().partitioning()));
    }
    return new IngestPlan(
        rows.placedBy(base.partitioning(), base.limits()),
        tables,
        planned,
        mode,
        intent,
        destination,
        identity);
  }

  private PlannedTable plan(TableSpec table, TargetContext context) {
    try {
      return new PlannedTable(table, factory.plan(table, options, context));
    } catch (IOException e) {
      throw new IngotException(Messages.cause(e), e);
    }
  }

  /**
   * The parser holds rows to the base's columns. A value that a view cannot store would stop a
   * stream for good.
   */
  private static void checkHoldsWhatTheBaseDoes(PlannedTable view, Target base, SpecNode spec) {
    Map<String, ColumnLimit> ofBase = base.limits();
    view.target()
        .limits()
        .forEach(
            (column, limit) -> {
              ColumnLimit wanted = ofBase.get(column);
              if (wanted == null
                  || !wanted.storedAs().equals(limit.storedAs())
                  || wanted.lists() != limit.lists()
                  || wanted.nullable() != limit.nullable()) {
                throw view.spec()
                    .block(spec)
                    .error(
                        "must store " + Messages.quote(column) + " as the base does, in a stream");
              }
            });
  }
}
