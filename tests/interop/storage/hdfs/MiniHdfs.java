import java.io.BufferedReader;
import java.io.File;
import java.io.FileOutputStream;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FsShell;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.hdfs.MiniDFSNNTopology;
import org.apache.hadoop.hdfs.server.namenode.NameNode;

/**
 * A real HDFS on loopback: two NameNodes of the name service "test", and one DataNode.
 *
 * <p>Its argument is a folder that holds keys.p12, and in which it writes hdfs-site.xml. Each line
 * of standard input is a command of tab-separated words, answered by a line with its exit status:
 * "failover", or "fs" and the arguments of Hadoop's own shell. It stops at the end of its input.
 */
public class MiniHdfs {
  public static void main(String[] args) throws Exception {
    File folder = new File(args[0]);
    Configuration server = new HdfsConfiguration();
    server.setLong("dfs.blocksize", Long.getLong("blocksize", 1 << 20));
    server.setInt("fs.trash.interval", 60);
    server.set("dfs.http.policy", "HTTP_AND_HTTPS");
    server.set("dfs.namenode.https-address", "127.0.0.1:0");
    server.set("dfs.datanode.https.address", "127.0.0.1:0");
    // Closing a file would often wait 400 ms for the DataNode's report.
    server.setInt("dfs.client.block.write.locateFollowingBlock.initial.delay.ms", 10);
    server.setInt("dfs.client.block.write.locateFollowingBlock.retries", 12);
    server.setInt("ipc.client.connect.max.retries", 0);
    MiniDFSCluster cluster =
        new MiniDFSCluster.Builder(server, new File(folder, "data"))
            .nnTopology(
                new MiniDFSNNTopology()
                    .addNameservice(
                        new MiniDFSNNTopology.NSConf("test")
                            .addNN(new MiniDFSNNTopology.NNConf("nn0"))
                            .addNN(new MiniDFSNNTopology.NNConf("nn1"))))
            .numDataNodes(1)
            .build();
    // A client tries the standby first.
    int active = 1;
    cluster.transitionToActive(active);

    Configuration client = describe(cluster);
    try (var out = new FileOutputStream(new File(folder, "hdfs-site.xml"))) {
      client.writeXml(out);
    }
    Configuration shell = new HdfsConfiguration();
    shell.addResource(client);

    var commands = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    System.out.println(0);
    for (String line; (line = commands.readLine()) != null; ) {
      String[] words = line.split("\t");
      if (words[0].equals("failover")) {
        cluster.transitionToStandby(active);
        active = 1 - active;
        cluster.transitionToActive(active);
        System.out.println(0);
      } else {
        System.out.println(new FsShell(shell).run(Arrays.copyOfRange(words, 1, words.length)));
      }
    }
    Runtime.getRuntime().halt(0);
  }

  /** What an administrator would give the cluster's users. */
  private static Configuration describe(MiniDFSCluster cluster) {
    Configuration client = new Configuration(false);
    client.set("fs.defaultFS", "hdfs://test");
    client.setLong("dfs.blocksize", Long.getLong("blocksize", 1 << 20));
    client.set("dfs.replication", "1");
    client.set("dfs.nameservices", "test");
    client.set("dfs.ha.namenodes.test", "nn0,nn1");
    client.set(
        "dfs.client.failover.proxy.provider.test",
        "org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider");
    for (int i = 0; i < 2; i++) {
      NameNode node = cluster.getNameNode(i);
      String key = "dfs.namenode.%s-address.test.nn" + i;
      client.set(key.formatted("rpc"), "127.0.0.1:" + node.getNameNodeAddress().getPort());
      client.set(key.formatted("http"), "127.0.0.1:" + node.getHttpAddress().getPort());
      client.set(key.formatted("https"), "127.0.0.1:" + node.getHttpsAddress().getPort());
    }
    return client;
  }
}
