package io.ingot.servers.pinot;

import java.util.Map;
import org.apache.pinot.broker.broker.helix.HelixBrokerStarter;
import org.apache.pinot.server.starter.helix.HelixServerStarter;
import org.apache.pinot.spi.env.PinotConfiguration;

/**
 * Starts a server and a broker. Its arguments are ZooKeeper's address, the broker's port and two
 * for the server.
 */
public final class QueriesMain {
  private QueriesMain() {}

  public static void main(String[] args) throws Exception {
    HelixServerStarter server = new HelixServerStarter();
    server.init(
        new PinotConfiguration(
            Map.<String, Object>of(
                "pinot.zk.server",
                args[0],
                "pinot.cluster.name",
                "test",
                "pinot.set.instance.id.to.hostname",
                "true",
                "pinot.server.netty.host",
                "127.0.0.1",
                "pinot.server.netty.port",
                args[2],
                "pinot.server.grpc.enable",
                "false",
                "pinot.server.adminapi.access.protocols",
                "http",
                "pinot.server.adminapi.access.protocols.http.host",
                "127.0.0.1",
                "pinot.server.adminapi.access.protocols.http.port",
                args[3],
                "pinot.server.startup.enableServiceStatusCheck",
                "false")));
    server.start();
    HelixBrokerStarter broker = new HelixBrokerStarter();
    broker.init(
        new PinotConfiguration(
            Map.<String, Object>of(
                "pinot.zk.server",
                args[0],
                "pinot.cluster.name",
                "test",
                "pinot.set.instance.id.to.hostname",
                "true",
                "pinot.broker.hostname",
                "127.0.0.1",
                "pinot.broker.client.access.protocols",
                "http",
                "pinot.broker.client.access.protocols.http.host",
                "127.0.0.1",
                "pinot.broker.client.access.protocols.http.port",
                args[1])));
    broker.start();
  }
}
