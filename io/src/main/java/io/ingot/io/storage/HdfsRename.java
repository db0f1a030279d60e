package io.ingot.io.storage;

import io.ingot.core.IngotException;
import java.io.IOException;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import org.apache.flink.util.WrappingProxy;
import org.apache.flink.util.WrappingProxyUtil;

/**
 * HDFS's atomic rename onto a file that exists, which Flink's file system does not offer. It is
 * called by reflection, because Hadoop's classes belong to the cluster and may be absent.
 */
final class HdfsRename {
  private HdfsRename() {}

  static void overwrite(Location from, Location to) throws IOException {
    Object flink = to.path().getFileSystem();
    if (flink instanceof WrappingProxy<?> wrapper) {
      flink = WrappingProxyUtil.stripProxy(wrapper);
    }
    try {
      Object hadoop = flink.getClass().getMethod("getHadoopFileSystem").invoke(flink);
      ClassLoader loader = hadoop.getClass().getClassLoader();
      Class<?> path = loader.loadClass("org.apache.hadoop.fs.Path");
      // A path of viewfs resolves to one of the HDFS that is mounted there.
      Method resolve = hadoop.getClass().getMethod("resolvePath", path);
      Object source =
          resolve.invoke(hadoop, path.getConstructor(String.class).newInstance(from.uri()));
      Object target =
          resolve.invoke(hadoop, path.getConstructor(String.class).newInstance(to.uri()));
      Object hdfs =
          path.getMethod("getFileSystem", loader.loadClass("org.apache.hadoop.conf.Configuration"))
              .invoke(target, hadoop.getClass().getMethod("getConf").invoke(hadoop));
      Class<?> option = loader.loadClass("org.apache.hadoop.fs.Options$Rename");
      Object options = Array.newInstance(option, 1);
      Array.set(options, 0, option.getField("OVERWRITE").get(null));
      hdfs.getClass()
          .getMethod("rename", path, path, options.getClass())
          .invoke(hdfs, source, target, options);
    } catch (ReflectiveOperationException e) {
      if (e.getCause() instanceof IOException failure) {
        throw failure;
      }
      throw new IngotException(
          "cannot replace "
              + to
              + " in one step, as "
              + flink.getClass().getName()
              + " does not lead to an HDFS client",
          e);
    }
  }
}
