package szl;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;

/** Gives each map task a Split and no records: szl itself finds those in the split's bytes. */
public final class SplitFormat extends InputFormat<NullWritable, NullWritable> {
  /** The driver sets this before it submits; only the driver's process asks for splits. */
  static List<Split> plan;

  @Override
  public List<InputSplit> getSplits(JobContext job) {
    List<InputSplit> splits = new ArrayList<>();
    for (Split split : plan) splits.add(new Task(split));
    return splits;
  }

  public static final class Task extends InputSplit implements Writable {
    Split split;

    public Task() {}

    Task(Split split) {
      this.split = split;
    }

    @Override
    public long getLength() {
      return split.end - split.start;
    }

    @Override
    public String[] getLocations() {
      return split.hosts;
    }

    @Override
    public void write(DataOutput out) throws IOException {
      Text.writeString(out, split.uri);
      Text.writeString(out, split.name);
      out.writeInt(split.fileIndex);
      out.writeLong(split.start);
      out.writeLong(split.end);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      split = new Split(Text.readString(in), Text.readString(in), in.readInt(), in.readLong(),
          in.readLong(), new String[0]);
    }
  }

  // clang-format off
  @Override
  public RecordReader<NullWritable, NullWritable> createRecordReader(
      InputSplit split, TaskAttemptContext task) {
    return new RecordReader<NullWritable, NullWritable>() {
      @Override public void initialize(InputSplit split, TaskAttemptContext task) {}
      @Override public boolean nextKeyValue() { return false; }
      @Override public NullWritable getCurrentKey() { return NullWritable.get(); }
      @Override public NullWritable getCurrentValue() { return NullWritable.get(); }
      @Override public float getProgress() { return 0; }
      @Override public void close() {}
    };
  }
  // clang-format on
}
