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

/** Turns a job's paths, folders and globs into the tasks' shares, in input order. */
final class Planner {
  private final JobOptions options;
  private final Configuration conf;
  private final List<Split> splits = new ArrayList<>();
  private final Listing listing;
  private int files;

  private Planner(JobOptions options, Configuration conf) {
    this.options = options;
    this.conf = conf;
    listing = new Listing(options);
  }

  static List<Share> plan(JobOptions options, Configuration conf) throws IOException {
    Planner planner = new Planner(options, conf);
    for (String input : options.inputs) planner.addInput(input);
    for (Listing.Entry file : planner.listing.files()) planner.addFile(file);
    if (planner.splits.isEmpty()) planner.splits.add(Split.NOTHING);
    return Share.pack(planner.splits, options.splitSize);
  }

  private void addInput(String input) throws IOException {
    Path pattern = new Path(input);
    FileSystem fs = Split.fileSystemOf(pattern, conf);
    // A name such as `log[1]` means that very file, if there is one.
    FileStatus[] found =
        fs.exists(pattern) ? new FileStatus[] {fs.getFileStatus(pattern)} : glob(fs, pattern);
    if (found.length == 0) throw JobFailure.of("no file matches " + fs.makeQualified(pattern));
    Arrays.sort(found);
    for (FileStatus entry : found) listing.add(fs, entry, pattern);
  }

  /** As in a shell, no wildcard matches a hidden name. Nor does one match a marker. */
  private static FileStatus[] glob(FileSystem fs, Path pattern) throws IOException {
    List<String> written = Arrays.asList(fs.makeQualified(pattern).toUri().getPath().split("/"));
    FileStatus[] found = fs.globStatus(pattern);
    return Arrays.stream(found == null ? new FileStatus[0] : found)
        .filter(entry
            -> Arrays.stream(entry.getPath().toUri().getPath().split("/"))
                .allMatch(name -> !FileChoice.isHiddenOrMarker(name) || written.contains(name)))
        .toArray(FileStatus[] ::new);
  }

  /** `name` ends in the path `within`. */
  private static String folderOf(String name, String within) {
    if (within.isEmpty()) return "";
    int end = name.length() - within.length() - 1;
    return end < 0 ? "." : name.substring(0, end);
  }

  /** Spells `file` as `pattern` is spelled: as a URI, an absolute path or a relative one. */
  private static String nameLike(Path pattern, Path file, FileSystem fs) {
    if (pattern.toUri().getScheme() != null) return file.toString();
    URI uri = file.toUri();
    return (pattern.isAbsolute() ? uri : fs.getWorkingDirectory().toUri().relativize(uri))
        .getPath();
  }

  private void addFile(Listing.Entry entry) throws IOException {
    FileSystem fs = entry.fs;
    FileStatus file = entry.status;
    String name = nameLike(entry.input, file.getPath(), fs);
    String folder = folderOf(name, entry.within);
    long size = file.getLen();
    boolean whole = size <= options.splitSize || options.splitting == JobOptions.Splitting.NONE
        || !isPlainText(fs, file);
    long step = whole ? size : options.splitSize;
    BlockLocation[] blocks = fs.getFileBlockLocations(file, 0, size);
    long start = 0;
    do {
      long end = Math.min(size, start + step);
      splits.add(new Split(file.getPath().toString(), name, folder, files,
          file.getModificationTime() / 1000, start, end,
          whole ? JobOptions.Splitting.NONE : options.splitting, hosts(blocks, start)));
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

  /** Anything compressed or archived soon has a control character that text does not. */
  private static boolean isPlainText(FileSystem fs, FileStatus file) throws IOException {
    try (FSDataInputStream in = fs.open(file.getPath())) {
      byte[] start = new byte[4096];
      in.readFully(start);
      for (byte b : start) {
        if (b >= 0 && b < ' ' && "\t\n\f\r\033".indexOf(b) < 0) return false;
      }
      return true;
    }
  }
}
