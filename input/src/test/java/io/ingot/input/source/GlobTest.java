package io.ingot.input.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GlobTest {
  @Test
  void expandsListsAndNestedBraces() {
    assertThat(Glob.expand("a, b/{c,d/{e,f}}.json,g\\,h,"))
        .containsExactly("a", "b/c.json", "b/d/e.json", "b/d/f.json", "g\\,h");
  }

  @Test
  void refusesOpenBracesAndExplosions() {
    assertThatThrownBy(() -> Glob.expand("a{b,c")).hasMessageContaining("not closed");
    assertThatThrownBy(() -> Glob.expand("{a,b}".repeat(60))).hasMessageContaining("100,000");
  }

  @ParameterizedTest
  @CsvSource({
    "*.json, a.json, true",
    "*.json, ajson, false",
    "a?, ab, true",
    "a?, a, false",
    "[a-c]1, b1, true",
    "[^a-c]1, b1, false",
    "[!a]*, b, true",
    "\\**, *x, true",
    "\\**, x, false",
    "(a+)$*, (a+)$, true"
  })
  void matchesNames(String pattern, String name, boolean matches) {
    assertThat(Glob.compile(pattern).matcher(name).matches()).isEqualTo(matches);
  }
}
