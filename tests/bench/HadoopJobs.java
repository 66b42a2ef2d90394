// java HadoopJobs JOB INPUT OUTPUT: the benchmark's jobs on Hadoop's local runner, with all cores.

import java.io.IOException;
import java.util.StringTokenizer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.DoubleWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.reduce.LongSumReducer;

public class HadoopJobs {
  /** Emits what the job named in the configuration needs of each line. */
  public static class Parse extends Mapper<LongWritable, Text, Object, Object> {
    private final Text text = new Text();
    private final LongWritable number = new LongWritable(1);
    private final DoubleWritable score = new DoubleWritable();
    private String job;

    @Override
    protected void setup(Context context) {
      job = context.getJobName();
    }

    @Override
    protected void map(LongWritable offset, Text line, Context out)
        throws IOException, InterruptedException {
      switch (job) {
        case "wordcount" -> {
          for (var words = new StringTokenizer(line.toString()); words.hasMoreTokens(); ) {
            text.set(words.nextToken());
            out.write(text, number);
          }
        }
        case "max-temperature" -> {
          String row = line.toString();
          number.set(Integer.parseInt(row, 87, 92, 10));
          text.set(line.getBytes(), 15, 4);
          if (number.get() != 9999 && "01459".indexOf(row.charAt(92)) >= 0) out.write(text, number);
        }
        case "average" -> {
          int space = line.find(" ");
          text.set(line.getBytes(), 0, space);
          score.set(Double.parseDouble(line.toString().substring(space + 1)));
          out.write(text, score);
        }
        case "sort-numbers" -> {
          number.set(Long.parseLong(line.toString()));
          out.write(number, NullWritable.get());
        }
        default -> out.write(line, NullWritable.get());
      }
    }
  }

  public static class Most extends Reducer<Text, LongWritable, Text, LongWritable> {
    @Override
    protected void reduce(Text key, Iterable<LongWritable> values, Context out)
        throws IOException, InterruptedException {
      long most = Long.MIN_VALUE;
      for (LongWritable value : values) most = Math.max(most, value.get());
      out.write(key, new LongWritable(most));
    }
  }

  public static class Mean extends Reducer<Text, DoubleWritable, Text, DoubleWritable> {
    @Override
    protected void reduce(Text key, Iterable<DoubleWritable> values, Context out)
        throws IOException, InterruptedException {
      double sum = 0;
      long count = 0;
      for (DoubleWritable value : values) {
        sum += value.get();
        count++;
      }
      out.write(key, new DoubleWritable(sum / count));
    }
  }

  public static class Once extends Reducer<Text, NullWritable, Text, NullWritable> {
    @Override
    protected void reduce(Text key, Iterable<NullWritable> values, Context out)
        throws IOException, InterruptedException {
      out.write(key, NullWritable.get());
    }
  }

  public static class Rank extends Reducer<LongWritable, NullWritable, LongWritable, LongWritable> {
    private final LongWritable rank = new LongWritable();

    @Override
    protected void reduce(LongWritable key, Iterable<NullWritable> values, Context out)
        throws IOException, InterruptedException {
      for (NullWritable unused : values) {
        rank.set(rank.get() + 1);
        out.write(rank, key);
      }
    }
  }

  public static void main(String[] args) throws Exception {
    int cores = Runtime.getRuntime().availableProcessors();
    var settings = new Configuration();
    settings.setInt("mapreduce.local.map.tasks.maximum", cores);
    settings.setInt("mapreduce.local.reduce.tasks.maximum", cores);
    settings.setInt("mapreduce.task.io.sort.mb", 512);
    settings.setInt("mapreduce.client.completion.pollinterval", 20);
    Job job = Job.getInstance(settings, args[0]);
    job.setMapperClass(Parse.class);
    job.setMapOutputKeyClass(args[0].equals("sort-numbers") ? LongWritable.class : Text.class);
    job.setMapOutputValueClass(NullWritable.class);
    job.setNumReduceTasks(args[0].startsWith("sort") ? 1 : cores);
    switch (args[0]) {
      case "wordcount", "max-temperature" -> {
        job.setMapOutputValueClass(LongWritable.class);
        job.setReducerClass(args[0].equals("wordcount") ? LongSumReducer.class : Most.class);
        job.setCombinerClass(job.getReducerClass());
      }
      case "average" -> {
        job.setMapOutputValueClass(DoubleWritable.class);
        job.setReducerClass(Mean.class);
      }
      case "dedup" -> job.setReducerClass(Once.class);
      case "sort-numbers" -> job.setReducerClass(Rank.class);
      default -> job.setReducerClass(Reducer.class);
    }
    FileInputFormat.setMinInputSplitSize(job, 128 << 20);
    FileInputFormat.addInputPath(job, new Path(args[1]));
    FileOutputFormat.setOutputPath(job, new Path(args[2]));
    long start = System.nanoTime();
    boolean succeeded = job.waitForCompletion(false);
    System.out.println("seconds=" + (System.nanoTime() - start) / 1e9);
    System.exit(succeeded ? 0 : 1);
  }
}
