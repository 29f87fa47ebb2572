package szl;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;

/** The files that a job's inputs stand for, by the rules of src/input/folders.cc. */
final class Listing {
  /** A file or a folder. */
  static final class Entry {
    final FileSystem fs;
    final FileStatus status;
    /** The input that it is, or is below, as that was written. */
    final Path input;
    /** Its path from the folder that was named. Empty if it was named itself. */
    final String within;
    /** Whether `within` goes through a symbolic link. */
    private final boolean isLinked;
    /** The same for all the names of one file. */
    private final Object identity;

    private Entry(FileSystem fs, FileStatus status, Path input, String within, boolean isLinked)
        throws IOException {
      this.fs = fs;
      this.status = status;
      this.input = input;
      this.within = within;
      this.isLinked = isLinked;
      File local = localFile(fs, status);
      identity = local == null
          ? status.getPath()
          : Files.readAttributes(local.toPath(), BasicFileAttributes.class).fileKey();
    }
  }

  private final FileChoice choice;
  private final List<Entry> files = new ArrayList<>();

  Listing(JobOptions options) {
    choice = new FileChoice(options);
  }

  /** Adds a file that `input` matches, or all the wanted files below a folder that it does. */
  void add(FileSystem fs, FileStatus status, Path input) throws IOException {
    Entry root = new Entry(fs, status, input, "", false);
    if (!status.isDirectory()) {
      files.add(root);
      return;
    }
    List<Entry> found = new ArrayList<>();
    Set<Object> visited = new HashSet<>();
    // Linked folders come last, so that a file keeps its own name if it has one.
    Deque<Entry> pending = new ArrayDeque<>();
    pending.add(root);
    while (!pending.isEmpty()) {
      Entry folder = pending.removeFirst();
      if (visited.add(folder.identity)) visit(folder, root, pending, found);
    }
    found.sort(Comparator.comparing(file -> file.within));
    files.addAll(found);
  }

  /**
   * Has one name of each file: the first that is no link, or else the first. An input that is given
   * twice in the same spelling is meant twice.
   */
  List<Entry> files() {
    Map<Object, Entry> chosen = new HashMap<>();
    for (Entry file : files) {
      chosen.merge(
          file.identity, file, (first, next) -> first.isLinked && !next.isLinked ? next : first);
    }
    List<Entry> kept = new ArrayList<>();
    for (Entry file : files) {
      Entry best = chosen.get(file.identity);
      if (file.input.equals(best.input) && file.status.getPath().equals(best.status.getPath()))
        kept.add(file);
    }
    return kept;
  }

  private void visit(Entry folder, Entry root, Deque<Entry> pending, List<Entry> found)
      throws IOException {
    FileSystem fs = folder.fs;
    FileStatus[] children = fs.listStatus(folder.status.getPath());
    File localFolder = localFile(fs, folder.status);
    if (localFolder != null) checkNames(localFolder);
    Arrays.sort(children);
    for (FileStatus child : children) {
      String name = child.getPath().getName();
      String within = folder == root ? name : folder.within + "/" + name;
      if (!choice.takes(root.input.toString(), within, child.isDirectory())) continue;
      File local = localFile(fs, child);
      boolean isLink = local != null && Files.isSymbolicLink(local.toPath());
      Entry entry = new Entry(fs, child, root.input, within, folder.isLinked || isLink);
      if (!child.isDirectory()) {
        if (local == null || local.isFile()) found.add(entry);
      } else if (!isLink) {
        pending.addFirst(entry);
      } else if (!holds(local, localFolder) && !holds(local, localFile(fs, root.status))) {
        pending.addLast(entry);
      }
    }
  }

  /** Null unless the file system is this machine's. Only that one has links. */
  private static File localFile(FileSystem fs, FileStatus status) {
    return fs instanceof RawLocalFileSystem ? ((RawLocalFileSystem) fs).pathToFile(status.getPath())
                                            : null;
  }

  /** A link to a folder that holds the link, or holds the root, is a loop. */
  private static boolean holds(File outer, File inner) throws IOException {
    return inner.toPath().toRealPath().startsWith(outer.toPath().toRealPath());
  }

  /** Hadoop lists a local folder without the files that Java cannot name. */
  private static void checkNames(File folder) {
    for (File file : folder.listFiles()) {
      if (file.getName().indexOf('\uFFFD') >= 0 && !file.exists()) {
        throw JobFailure.of("Java cannot open " + file + ", whose name is not UTF-8; rename it");
      }
    }
  }
}
