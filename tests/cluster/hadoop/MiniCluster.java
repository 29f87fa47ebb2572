import java.io.File;
import java.io.FileOutputStream;
import java.io.OutputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.mapreduce.v2.MiniMRYarnCluster;

/**
 * MiniCluster CONF-DIR DATA-DIR yarn|local: runs HDFS, with DATA-DIR copied to /data, and YARN if
 * asked. Writes the clients' settings, prints "ready", and stops when standard input ends.
 */
public final class MiniCluster {
  public static void main(String[] arguments) throws Exception {
    Configuration conf = new Configuration();
    conf.setInt("dfs.blocksize", 1 << 20);
    FileSystem hdfs = new MiniDFSCluster.Builder(conf, new File("hdfs")).build().getFileSystem();
    hdfs.copyFromLocalFile(new Path(arguments[1]), new Path("/data"));

    conf.setInt("mapreduce.client.completion.pollinterval", 200);
    conf.setInt("mapreduce.task.io.sort.mb", 16);
    MiniMRYarnCluster yarn = arguments[2].equals("yarn") ? startYarn(conf) : null;
    for (String part : new String[] {"core", "hdfs", "mapred", "yarn"}) {
      try (OutputStream out = new FileOutputStream(new File(arguments[0], part + "-site.xml"))) {
        (yarn == null ? conf : yarn.getConfig()).writeXml(out);
      }
    }
    System.out.println("ready");

    System.in.readAllBytes();
    // An orderly stop takes many seconds, and nothing here is worth keeping.
    ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
    Runtime.getRuntime().halt(0);
  }

  private static MiniMRYarnCluster startYarn(Configuration conf) {
    String environment = "JDK_JAVA_OPTIONS";
    conf.set("yarn.nodemanager.admin-env." + environment, System.getenv(environment));
    conf.setBoolean("yarn.nodemanager.disk-health-checker.enable", false);
    conf.setInt("yarn.resourcemanager.nodemanagers.heartbeat-interval-ms", 100);
    conf.setInt("yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms", 100);
    MiniMRYarnCluster yarn = new MiniMRYarnCluster("szl");
    yarn.init(conf);
    yarn.start();
    return yarn;
  }
}
