package io.ingot.cli.report;

import java.lang.reflect.Proxy;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Turns Ctrl-C and {@code kill} into a request to stop. A shutdown hook would come too late, as
 * Flink's own hooks take the cluster apart at the same time.
 */
final class Interrupts {
  private static final int STATUS_WHEN_FORCED = 130;

  private Interrupts() {}

  /** Completes at the first signal. The second ends the process. */
  static CompletableFuture<Void> watch() {
    CompletableFuture<Void> requested = new CompletableFuture<>();
    try {
      // By name, since the compiler warns of any direct use of Java's only signal API.
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handler = Class.forName("sun.misc.SignalHandler");
      Object onSignal =
          Proxy.newProxyInstance(
              Interrupts.class.getClassLoader(),
              new Class<?>[] {handler},
              (proxy, method, arguments) -> {
                if (method.getName().equals("handle") && !requested.complete(null)) {
                  System.exit(STATUS_WHEN_FORCED);
                }
                return null;
              });
      for (String name : List.of("INT", "TERM")) {
        signal
            .getMethod("handle", signal, handler)
            .invoke(null, signal.getConstructor(String.class).newInstance(name), onSignal);
      }
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException("this Java cannot catch Ctrl-C", e);
    }
    return requested;
  }
}
