package szl;

import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.GlobPattern;

/** Which files below a folder are read, by the rules of a local run. */
final class FileChoice {
  private final List<String> include;
  private final List<String> exclude;

  FileChoice(JobOptions options) {
    include = options.include.stream().map(FileChoice::tidied).collect(Collectors.toList());
    exclude = options.exclude.stream().map(FileChoice::tidied).collect(Collectors.toList());
  }

  /** By Hadoop's custom, `_SUCCESS`, `.part.crc` and the like are not data. */
  static boolean isHidden(String name) {
    return name.startsWith("_") || name.startsWith(".");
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
    if (isHidden(name) && include.stream().filter(FileChoice::isHidden).noneMatch(matches)) {
      return false;
    }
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
