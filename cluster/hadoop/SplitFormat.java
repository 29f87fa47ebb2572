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

/** Gives each map task a Share and no records: szl itself finds those in its bytes. */
public final class SplitFormat extends InputFormat<NullWritable, NullWritable> {
  /** The driver sets this before it submits; only the driver's process asks for splits. */
  static List<Share> plan;

  @Override
  public List<InputSplit> getSplits(JobContext job) {
    List<InputSplit> splits = new ArrayList<>();
    for (Share share : plan) splits.add(new Task(share));
    return splits;
  }

  public static final class Task extends InputSplit implements Writable {
    Share share = new Share();
    volatile long bytesRead;

    public Task() {}

    Task(Share share) {
      this.share = share;
    }

    @Override
    public long getLength() {
      return share.size();
    }

    @Override
    public String[] getLocations() {
      return share.hosts();
    }

    @Override
    public void write(DataOutput out) throws IOException {
      out.writeInt(share.splits.size());
      for (Split split : share.splits) {
        Text.writeString(out, split.uri);
        Text.writeString(out, split.name);
        Text.writeString(out, split.folder);
        out.writeInt(split.fileIndex);
        out.writeLong(split.modified);
        out.writeLong(split.start);
        out.writeLong(split.end);
        Text.writeString(out, split.splitting.name());
      }
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      for (int count = in.readInt(); count > 0; count--) {
        share.splits.add(new Split(Text.readString(in), Text.readString(in), Text.readString(in),
            in.readInt(), in.readLong(), in.readLong(), in.readLong(),
            JobOptions.Splitting.valueOf(Text.readString(in)), new String[0]));
      }
    }
  }

  // clang-format off
  @Override
  public RecordReader<NullWritable, NullWritable> createRecordReader(
      InputSplit split, TaskAttemptContext task) {
    Task own = (Task) split;
    float size = Math.max(own.getLength(), 1);
    return new RecordReader<NullWritable, NullWritable>() {
      @Override public void initialize(InputSplit split, TaskAttemptContext task) {}
      @Override public boolean nextKeyValue() { return false; }
      @Override public NullWritable getCurrentKey() { return NullWritable.get(); }
      @Override public NullWritable getCurrentValue() { return NullWritable.get(); }
      @Override public float getProgress() { return Math.min(own.bytesRead / size, 1); }
      @Override public void close() {}
    };
  }
  // clang-format on
}
