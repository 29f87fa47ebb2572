package szl;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import org.apache.hadoop.io.Text;

/**
 * A `key TAB state` line. Its strings hold one character for each byte, so that they sort as
 * `szl reduce` expects.
 */
final class StateLine {
  final String key;
  final String state;

  StateLine(String key, String state) {
    this.key = key;
    this.state = state;
  }

  static StateLine parse(String line) {
    int tab = line.indexOf('\t');
    // Only a process that dies leaves a line without one, and its exit status fails the task.
    if (tab < 0) return new StateLine(line, "");
    return new StateLine(line.substring(0, tab), line.substring(tab + 1));
  }

  static Text toText(String field) {
    return new Text(field.getBytes(StandardCharsets.ISO_8859_1));
  }

  void writeTo(OutputStream out) throws IOException {
    out.write((key + '\t' + state + '\n').getBytes(StandardCharsets.ISO_8859_1));
  }
}
