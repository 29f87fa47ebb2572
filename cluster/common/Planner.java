package szl;

import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.BlockLocation;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** Turns a job's paths, folders and globs into splits, in input order. */
final class Planner {
  private final JobOptions options;
  private final Configuration conf;
  private final List<Split> splits = new ArrayList<>();
  private int files;

  private Planner(JobOptions options, Configuration conf) {
    this.options = options;
    this.conf = conf;
  }

  static List<Split> plan(JobOptions options, Configuration conf) throws IOException {
    Planner planner = new Planner(options, conf);
    for (String input : options.inputs) planner.addInput(input);
    if (planner.splits.isEmpty()) planner.splits.add(Split.NOTHING);
    return planner.splits;
  }

  private void addInput(String input) throws IOException {
    Path pattern = new Path(input);
    FileSystem fs = pattern.getFileSystem(conf);
    // A name such as `log[1]` means that very file, if there is one.
    FileStatus[] found = fs.exists(pattern) ? new FileStatus[] {fs.getFileStatus(pattern)}
                                            : fs.globStatus(pattern, Planner::isVisible);
    if (found == null || found.length == 0) {
      throw JobFailure.of("no file matches " + fs.makeQualified(pattern));
    }
    addAll(fs, found, pattern);
  }

  /** By Hadoop's custom, `_SUCCESS`, `.part.crc` and the like are not data. */
  private static boolean isVisible(Path path) {
    return !path.getName().startsWith("_") && !path.getName().startsWith(".");
  }

  private void addAll(FileSystem fs, FileStatus[] entries, Path pattern) throws IOException {
    Arrays.sort(entries);
    for (FileStatus entry : entries) {
      if (entry.isDirectory()) {
        addAll(fs, fs.listStatus(entry.getPath(), Planner::isVisible), pattern);
      } else {
        addFile(fs, entry, nameLike(pattern, entry.getPath(), fs));
      }
    }
  }

  /** Spells `file` as `pattern` is spelled: as a URI, an absolute path or a relative one. */
  private static String nameLike(Path pattern, Path file, FileSystem fs) {
    if (pattern.toUri().getScheme() != null) return file.toString();
    URI uri = file.toUri();
    return (pattern.isAbsolute() ? uri : fs.getWorkingDirectory().toUri().relativize(uri))
        .getPath();
  }

  private void addFile(FileSystem fs, FileStatus file, String name) throws IOException {
    long size = file.getLen();
    boolean whole = size <= options.splitSize || options.wholeFiles || isCompressed(fs, file);
    long step = whole ? size : options.splitSize;
    BlockLocation[] blocks = fs.getFileBlockLocations(file, 0, size);
    long start = 0;
    do {
      long end = Math.min(size, start + step);
      splits.add(
          new Split(file.getPath().toString(), name, files, start, end, hosts(blocks, start)));
      start = end;
    } while (start < size);
    files++;
  }

  private static String[] hosts(BlockLocation[] blocks, long offset) throws IOException {
    for (BlockLocation block : blocks) {
      if (offset < block.getOffset() + block.getLength()) return block.getHosts();
    }
    return new String[0];
  }

  /** Goes by content, as szl does: gzip, a zstd frame, or a zstd skippable frame. */
  private static boolean isCompressed(FileSystem fs, FileStatus file) throws IOException {
    try (FSDataInputStream in = fs.open(file.getPath())) {
      int magic = in.readInt();
      return magic >>> 16 == 0x1f8b || magic == 0x28b52ffd || (magic & 0xf0ffffff) == 0x502a4d18;
    }
  }
}
