package szl;

import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.GlobPattern;

/** Which files below a folder are read, by the rules of a local run. */
final class FileChoice {
  /** What jobs leave beside data. src/input/folders.cc has the same list. */
  private static final Pattern MARKERS = Pattern.compile(String.join("|", "_SUCCESS(\\..*)?",
      "_temporary", "_metadata", "_common_metadata", "_spark_metadata", "_delta_log",
      "_started_[0-9].*", "_committed_[0-9].*", "_committed_vacuum.*", "_tmp\\..*",
      "_task_tmp\\..*", "_orc_acid_version", "_metadata_acid", "_impala_insert_staging",
      "_symlink_format_manifest", "__magic.*", "__MACOSX", ".*_\\$folder\\$"));

  private final List<String> include;
  private final List<String> exclude;

  FileChoice(JobOptions options) {
    include = options.include.stream().map(FileChoice::tidied).collect(Collectors.toList());
    exclude = options.exclude.stream().map(FileChoice::tidied).collect(Collectors.toList());
  }

  static boolean isHiddenOrMarker(String name) {
    return name.startsWith(".") || MARKERS.matcher(name).matches();
  }

  /** `path` is relative to `root`, the folder as it was named. */
  boolean takes(String root, String path, boolean isFolder) {
    String name = path.substring(path.lastIndexOf('/') + 1);
    String prefix = tidied(root) + "/";
    Predicate<String> matches = glob
        -> matches(glob, glob.contains("/") ? path : name)
        || (glob.startsWith(prefix) && matches(glob.substring(prefix.length()), path));
    if (exclude.stream().anyMatch(matches)) return false;
    if (name.equals("_delta_log") || name.equals(".hoodie")) {
      throw JobFailure.of(prefix + path + " marks a Delta Lake or Hudi table, which keeps files"
          + " that are no longer part of it; to read them all, give --exclude=" + name);
    }
    Predicate<String> reveals = glob -> glob.startsWith(".") || glob.startsWith("_");
    if (isHiddenOrMarker(name) && include.stream().noneMatch(reveals.and(matches))) return false;
    return isFolder || include.isEmpty() || include.stream().anyMatch(matches);
  }

  private static String tidied(String path) {
    return path.replaceAll("^(\\./)+|/+$", "");
  }

  /** Braces are text to szl, and alternatives to Hadoop. */
  private static boolean matches(String glob, String text) {
    return new GlobPattern(glob.replaceAll("[{}]", "\\\\$0")).matches(text);
  }
}
