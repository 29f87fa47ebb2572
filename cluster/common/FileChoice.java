package szl;

import java.util.List;
import org.apache.hadoop.fs.GlobPattern;

/** Which files below a folder are read, by the rules of a local run. */
final class FileChoice {
  private final List<String> include;
  private final List<String> exclude;

  FileChoice(JobOptions options) {
    include = options.include;
    exclude = options.exclude;
  }

  /** By Hadoop's custom, `_SUCCESS`, `.part.crc` and the like are not data. */
  static boolean isHidden(String name) {
    return name.startsWith("_") || name.startsWith(".");
  }

  boolean takes(String path, boolean isFolder) {
    String name = path.substring(path.lastIndexOf('/') + 1);
    if (exclude.stream().anyMatch(glob -> matches(glob, path, name))) return false;
    if (name.equals("_delta_log") || name.equals(".hoodie")) {
      throw JobFailure.of(path + " marks a Delta Lake or Hudi table, which keeps files that are no"
          + " longer part of it; to read them all, give --exclude=" + name);
    }
    if (isHidden(name)
        && include.stream().noneMatch(glob -> isHidden(glob) && matches(glob, path, name))) {
      return false;
    }
    return isFolder || include.isEmpty()
        || include.stream().anyMatch(glob -> matches(glob, path, name));
  }

  /** Braces are text to szl, and alternatives to Hadoop. */
  private static boolean matches(String glob, String path, String name) {
    String plain = glob.replaceAll("^(\\./)+|/+$", "").replaceAll("[{}]", "\\\\$0");
    if (!plain.contains("/")) return new GlobPattern(plain).matches(name);
    return new GlobPattern(plain).matches(path) || new GlobPattern("*/" + plain).matches(path);
  }
}
