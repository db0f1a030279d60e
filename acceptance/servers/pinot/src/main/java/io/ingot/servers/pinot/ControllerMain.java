package io.ingot.servers.pinot;

import java.io.File;
import java.util.HashMap;
import java.util.Map;
import org.apache.pinot.controller.ControllerStarter;
import org.apache.pinot.spi.env.PinotConfiguration;

/** Starts a controller. Its arguments are ZooKeeper's address and its own port. */
public final class ControllerMain {
  private ControllerMain() {}

  public static void main(String[] args) throws Exception {
    Map<String, Object> settings = new HashMap<>();
    settings.put("controller.zk.str", args[0]);
    settings.put("controller.helix.cluster.name", "test");
    settings.put("controller.data.dir", new File("controller").getAbsolutePath());
    settings.put("controller.local.temp.dir", new File("uploads").getAbsolutePath());
    settings.put("controller.access.protocols", "http");
    settings.put("controller.swagger.enabled", "false");
    for (String prefix :
        new String[] {"controller", "controller.vip", "controller.access.protocols.http"}) {
      settings.put(prefix + ".host", "127.0.0.1");
      settings.put(prefix + ".port", args[1]);
    }
    ControllerStarter controller = new ControllerStarter();
    controller.init(new PinotConfiguration(settings));
    controller.start();
  }
}
