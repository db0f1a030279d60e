package io.ingot.acceptance;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("io.ingot");

  @Test
  void modulesDependOneWay() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .layer("extension")
        .definedBy("io.ingot.unique..")
        .layer("core")
        .definedBy("io.ingot.core..")
        .layer("state")
        .definedBy("io.ingot.state..")
        .layer("sink")
        .definedBy("io.ingot.sink..")
        .layer("druid")
        .definedBy("io.ingot.druid..")
        .layer("orc")
        .definedBy("io.ingot.orc..")
        .layer("pinot")
        .definedBy("io.ingot.pinot..")
        .layer("hive")
        .definedBy("io.ingot.hive..")
        .layer("job")
        .definedBy("io.ingot.job..")
        .whereLayer("extension")
        .mayNotAccessAnyLayer()
        .whereLayer("core")
        .mayOnlyAccessLayers("extension")
        .whereLayer("state")
        .mayOnlyAccessLayers("core")
        .whereLayer("sink")
        .mayOnlyAccessLayers("core", "state")
        .whereLayer("druid")
        .mayOnlyAccessLayers("core", "sink")
        .whereLayer("orc")
        .mayOnlyAccessLayers("core", "sink")
        .whereLayer("pinot")
        .mayOnlyAccessLayers("core", "sink")
        .whereLayer("hive")
        .mayOnlyAccessLayers("core", "sink", "orc")
        .whereLayer("pinot")
        .mayNotBeAccessedByAnyLayer()
        .whereLayer("hive")
        .mayNotBeAccessedByAnyLayer()
        .whereLayer("job")
        .mayNotBeAccessedByAnyLayer()
        .check(PRODUCT);
  }

  @Test
  void packagesInsideAModuleHaveNoCycles() {
    slices().matching("io.ingot.core.(*)..").should().beFreeOfCycles().check(PRODUCT);
    slices().matching("io.ingot.job.(*)..").should().beFreeOfCycles().check(PRODUCT);
  }

  @Test
  void coreKnowsNoFlink() {
    noClasses()
        .that()
        .resideInAPackage("io.ingot.core..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.apache.flink..")
        .check(PRODUCT);
  }

  @Test
  void operatorsKnowNoParticularTarget() {
    noClasses()
        .that()
        .resideInAnyPackage(
            "io.ingot.job.operator..", "io.ingot.job.parse..", "io.ingot.job.source..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("io.ingot.druid..")
        .check(PRODUCT);
  }

  @Test
  void druidsRowByRowIndexerStaysOut() {
    noClasses()
        .should()
        .dependOnClassesThat()
        .haveNameMatching(".*\\.(\\w*IncrementalIndex|IndexMerger)\\w*")
        .check(PRODUCT);
  }
}
