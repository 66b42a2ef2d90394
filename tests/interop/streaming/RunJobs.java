import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.streaming.StreamJob;
import org.apache.hadoop.util.ToolRunner;

/** Runs streaming jobs in one JVM, and prints each one's exit status. A NUL parts their words. */
public class RunJobs {
  public static void main(String[] arguments) throws Exception {
    String jobs = new String(System.in.readAllBytes(), "UTF-8");
    for (String job : jobs.split("\0\0")) {
      int status = ToolRunner.run(new Configuration(), new StreamJob(), job.split("\0"));
      System.out.println("status=" + status);
    }
    System.exit(0);
  }
}
