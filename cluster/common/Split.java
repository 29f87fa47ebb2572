package szl;

import java.io.IOException;
import java.io.OutputStream;
import java.io.Serializable;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.Path;

/**
 * One map task's share of the input: a whole file, or the lines that start in a range of it.
 *
 * <p>The bytes reach szl unchanged and in large blocks. The engines' own line readers would be
 * slower, and would alter carriage returns, byte order marks and invalid UTF-8.
 */
final class Split implements Serializable {
  private static final long serialVersionUID = 1;
  private static final int BLOCK_SIZE = 1 << 16;

  /** Stands in when there are no files, since the tables of an empty job are still a result. */
  static final Split NOTHING = new Split("", "-", 0, 0, 0, new String[0]);

  final String uri;
  /** The file as the user would write it, for messages and `input_file`. */
  final String name;
  /** The file's place among the job's inputs. */
  final int fileIndex;

  final long start;
  final long end;
  /** The machines that hold the bytes. */
  final String[] hosts;

  Split(String uri, String name, int fileIndex, long start, long end, String[] hosts) {
    this.uri = uri;
    this.name = name;
    this.fileIndex = fileIndex;
    this.start = start;
    this.end = end;
    this.hosts = hosts;
  }

  /** Opens the file, and finds where this split's first line starts and its last line ends. */
  Contents open(Configuration conf) throws IOException {
    if (uri.isEmpty()) return new Contents(null, 0, 0);
    Path path = new Path(uri);
    FSDataInputStream in = path.getFileSystem(conf).open(path);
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

  static final class Contents {
    private final FSDataInputStream in;
    final long offset;
    private final long limit;

    private Contents(FSDataInputStream in, long offset, long limit) {
      this.in = in;
      this.offset = offset;
      this.limit = limit;
    }

    /** Copies the split's bytes and closes the file. */
    void copyTo(OutputStream out, Runnable onProgress) throws IOException {
      try (FSDataInputStream source = in) {
        if (offset == limit) return;
        source.seek(offset);
        byte[] block = new byte[BLOCK_SIZE];
        for (long left = limit - offset; left > 0;) {
          int size = source.read(block, 0, (int) Math.min(left, block.length));
          if (size < 0) throw new IOException("the file shrank while it was read");
          out.write(block, 0, size);
          left -= size;
          onProgress.run();
        }
      }
    }
  }
}
