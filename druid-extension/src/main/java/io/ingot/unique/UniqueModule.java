package io.ingot.unique;

import com.fasterxml.jackson.databind.module.SimpleModule;
import com.google.inject.Binder;
import java.util.List;
import org.apache.druid.initialization.DruidModule;
import org.apache.druid.sql.guice.SqlBindings;

/** What Druid loads. */
public final class UniqueModule implements DruidModule {
  @Override
  public List<SimpleModule> getJacksonModules() {
    return List.of(new SimpleModule("IngotUnique").registerSubtypes(UniqueAggregatorFactory.class));
  }

  @Override
  public void configure(Binder binder) {
    UniqueSerde.register();
    SqlBindings.addAggregator(binder, UniqueSqlAggregator.class);
  }
}
