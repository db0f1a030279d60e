package io.ingot.unique;

import java.util.List;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.druid.query.aggregation.post.FinalizingFieldAccessPostAggregator;
import org.apache.druid.sql.calcite.aggregation.Aggregation;
import org.apache.druid.sql.calcite.aggregation.SqlAggregator;
import org.apache.druid.sql.calcite.expression.DruidExpression;
import org.apache.druid.sql.calcite.expression.Expressions;
import org.apache.druid.sql.calcite.expression.OperatorConversions;
import org.apache.druid.sql.calcite.planner.Calcites;
import org.apache.druid.sql.calcite.planner.PlannerContext;
import org.apache.druid.sql.calcite.rel.InputAccessor;
import org.apache.druid.sql.calcite.rel.VirtualColumnRegistry;
import org.apache.druid.sql.calcite.table.RowSignatures;
import org.jspecify.annotations.Nullable;

/** {@code UNIQUE_COUNT(column)}. */
public final class UniqueSqlAggregator implements SqlAggregator {
  private static final SqlAggFunction FUNCTION =
      OperatorConversions.aggregatorBuilder("UNIQUE_COUNT")
          .operandTypeChecker(RowSignatures.complexTypeChecker(UniqueAggregatorFactory.TYPE))
          .returnTypeNonNull(SqlTypeName.BIGINT)
          .build();

  @Override
  public SqlAggFunction calciteFunction() {
    return FUNCTION;
  }

  @Override
  public @Nullable Aggregation toDruidAggregation(
      PlannerContext planner,
      VirtualColumnRegistry virtualColumns,
      String name,
      AggregateCall call,
      InputAccessor input,
      List<Aggregation> others,
      boolean finalizes) {
    DruidExpression column =
        Expressions.toDruidExpression(
            planner, input.getInputRowSignature(), input.getField(call.getArgList().get(0)));
    if (column == null) {
      return null;
    }
    String field =
        column.isDirectColumnAccess()
            ? column.getDirectColumn()
            : virtualColumns.getOrCreateVirtualColumnForExpression(
                column, UniqueAggregatorFactory.TYPE);
    String union = finalizes ? Calcites.makePrefixedName(name, "a") : name;
    return Aggregation.create(
        List.of(new UniqueAggregatorFactory(union, field, null)),
        finalizes ? new FinalizingFieldAccessPostAggregator(name, union) : null);
  }
}
