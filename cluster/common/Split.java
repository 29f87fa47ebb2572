package szl;

import java.io.IOException;
import java.io.OutputStream;
import java.io.Serializable;
import java.util.function.LongConsumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;

/**
 * What one `szl map` reads: a whole file, or the lines that start in a range of it.
 *
 * <p>The bytes reach szl unchanged and in large blocks. The engines' own line readers would be
 * slower, and would alter carriage returns, byte order marks and invalid UTF-8.
 */
final class Split implements Serializable {
  private static final long serialVersionUID = 1;
  private static final int BLOCK_SIZE = 1 << 16;

  /** So much of a file's start is taken to hold its header. No file that is split is shorter. */
  private static final int HEAD_SIZE = 1 << 20;

  /** Stands in when there are no files, since the tables of an empty job are still a result. */
  static final Split NOTHING =
      new Split("", "-", "", 0, 0, 0, 0, JobOptions.Splitting.NONE, new String[0]);

  final String uri;
  /** The file as the user would write it, for messages and `input_file`. */
  final String name;
  /** The input folder in which it was found, spelled likewise. Empty if it was named itself. */
  final String folder;
  /** The file's place among the job's inputs. */
  final int fileIndex;

  /** In seconds since 1970. It dates the lines of a log that name no year. */
  final long modified;

  final long start;
  final long end;
  /** NONE for a whole file. */
  final JobOptions.Splitting splitting;
  /** The machines that hold the bytes. */
  final String[] hosts;

  Split(String uri, String name, String folder, int fileIndex, long modified, long start, long end,
      JobOptions.Splitting splitting, String[] hosts) {
    this.uri = uri;
    this.name = name;
    this.folder = folder;
    this.fileIndex = fileIndex;
    this.modified = modified;
    this.start = start;
    this.end = end;
    this.splitting = splitting;
    this.hosts = hosts;
  }

  /** Whether szl is fed past `end`, until it has seen where its last record ends. */
  boolean runsOn() {
    return splitting == JobOptions.Splitting.RUN_ON || splitting == JobOptions.Splitting.HEADER;
  }

  /** How many of the file's first bytes szl is fed before the split's own. */
  int head() {
    return splitting == JobOptions.Splitting.HEADER && start != 0 ? HEAD_SIZE : 0;
  }

  /** Leaves out Hadoop's checksums of local files, which cannot have a colon in their names. */
  static FileSystem fileSystemOf(Path path, Configuration conf) throws IOException {
    FileSystem fs = path.getFileSystem(conf);
    return fs instanceof LocalFileSystem ? ((LocalFileSystem) fs).getRaw() : fs;
  }

  /** Opens the file, and finds where this split's first line starts and its last line ends. */
  Contents open(Configuration conf) throws IOException {
    if (uri.isEmpty()) return new Contents(null, 0, 0);
    Path path = new Path(uri);
    FSDataInputStream in = fileSystemOf(path, conf).open(path);
    try {
      return new Contents(in, nextLineStart(in, start), nextLineStart(in, end));
    } catch (IOException failure) {
      in.close();
      throw failure;
    }
  }

  /** The first position from `position` on that starts a line, or else the end of the file. */
  private static long nextLineStart(FSDataInputStream in, long position) throws IOException {
    if (position == 0) return 0;
    byte[] block = new byte[BLOCK_SIZE];
    long at = position - 1;
    in.seek(at);
    for (int size; (size = in.read(block)) >= 0; at += size) {
      for (int i = 0; i < size; i++) {
        if (block[i] == '\n') return at + i + 1;
      }
    }
    return Math.max(at, position);
  }

  final class Contents {
    private final FSDataInputStream in;
    final long offset;
    final long limit;

    private Contents(FSDataInputStream in, long offset, long limit) {
      this.in = in;
      this.offset = offset;
      this.limit = limit;
    }

    /** Copies the split's bytes and closes the file. */
    void copyTo(OutputStream out, LongConsumer onProgress) throws IOException {
      try (FSDataInputStream source = in) {
        if (offset == limit) return;
        byte[] head = new byte[head()];
        source.readFully(0, head);
        out.write(head);
        source.seek(offset);
        byte[] block = new byte[BLOCK_SIZE];
        for (long left = limit - offset; left > 0;) {
          int size = source.read(block, 0, (int) Math.min(left, block.length));
          if (size < 0) throw new IOException("the file shrank while it was read");
          out.write(block, 0, size);
          left -= size;
          onProgress.accept(size);
        }
        for (int size; runsOn() && (size = source.read(block)) >= 0;) out.write(block, 0, size);
      }
    }
  }
}
