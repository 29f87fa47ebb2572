package szl;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.LongConsumer;
import org.apache.hadoop.conf.Configuration;

/**
 * A running `szl map` or `szl reduce`, seen as the state lines that it writes.
 *
 * <p>One thread feeds the process and another drains its standard error, so no pipe can fill and
 * stall the rest. The lines end normally only if the process succeeded and all of its input was
 * delivered: to szl, an input cut off by a failed read looks like a shorter file.
 */
final class Stage implements Iterator<StateLine>, AutoCloseable {
  /** The name under which the engines unpack the bundle. */
  static final String BUNDLE = "szl-bundle";

  /** Marks szl's own reports. It is random, since a program may copy records to standard error. */
  private static final String REPORT = UUID.randomUUID() + ":";

  private static final String COUNTER = "counter:";
  private static final int KEPT_MESSAGE_LINES = 40;

  interface Feeder {
    void feed(OutputStream stdin) throws IOException, InterruptedException;
  }

  private final String subject;
  private final Process process;
  private final Iterator<String> lines;
  private final Future<?> feeding;
  private final Future<?> draining;
  private final Deque<String> messages = new ArrayDeque<>();
  private final Map<String, Long> counters = new HashMap<>();

  static Stage map(File bundle, Split split, Configuration conf, LongConsumer onProgress)
      throws IOException {
    Split.Contents contents = split.open(conf);
    Feeder feeder = stdin -> contents.copyTo(stdin, onProgress);
    String flags = "--task_file=" + quoted(split.name) + " --task_index=" + split.fileIndex;
    flags +=
        " --task_offset=" + contents.offset + " --task_modified=" + Math.max(split.modified, 0);
    if (!split.folder.isEmpty()) flags += " --task_folder=" + quoted(split.folder);
    if (split.runsOn()) flags += " --task_length=" + (contents.limit - contents.offset);
    if (split.head() != 0) flags += " --task_head=" + split.head();
    return new Stage("the map task for " + split.name, new File(bundle, "map"), flags, feeder);
  }

  static Stage reduce(File bundle, Feeder feeder) throws IOException {
    return new Stage("a reduce task", new File(bundle, "reduce"), "", feeder);
  }

  private Stage(String subject, File script, String flags, Feeder feeder) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder("bash", "-c", "exec bash \"$0\" " + flags, script.getAbsolutePath());
    builder.environment().put("TMPDIR", System.getProperty("java.io.tmpdir"));
    builder.environment().put("stream_stderr_reporter_prefix", REPORT);
    this.subject = subject;
    process = builder.start();
    lines = linesOf(process.getInputStream(), StandardCharsets.ISO_8859_1);
    draining = start(() -> {
      // If this fails, the closed pipe ends the process, which would otherwise wait for ever.
      try (InputStream stderr = process.getErrorStream()) {
        linesOf(stderr, StandardCharsets.UTF_8).forEachRemaining(this::handleErrorLine);
      }
    });
    feeding = start(() -> {
      try (OutputStream stdin = new Pipe(process.getOutputStream())) {
        feeder.feed(stdin);
      } catch (Pipe.Closed early) {
        // The process has all that it wants, or else its exit status says what went wrong.
      }
    });
  }

  @Override
  public boolean hasNext() {
    if (lines.hasNext()) return true;
    try {
      checkSuccess();
    } catch (InterruptedException interruption) {
      Thread.currentThread().interrupt();
      throw JobFailure.of(subject + " was interrupted");
    }
    return false;
  }

  @Override
  public StateLine next() {
    return StateLine.parse(lines.next());
  }

  /** What the process counted, by GROUP,NAME. Only for a stage that has succeeded. */
  Map<String, Long> counters() {
    return counters;
  }

  @Override
  public void close() {
    process.destroyForcibly();
  }

  private void checkSuccess() throws InterruptedException {
    int status = process.waitFor();
    Throwable broken = failureOf(feeding);
    Throwable unheard = failureOf(draining);
    if (status != 0) {
      messages.add("szl: error: " + subject + " ended with status " + status);
      throw new JobFailure(String.join("\n", messages));
    }
    if (broken != null || unheard != null) {
      throw new IllegalStateException(subject + " failed", broken != null ? broken : unheard);
    }
  }

  /** A report may follow a line that the program left unfinished. */
  private void handleErrorLine(String line) {
    int report = line.indexOf(REPORT);
    if (report != 0) keepMessage(report < 0 ? line : line.substring(0, report));
    if (report >= 0) takeReport(line.substring(report + REPORT.length()));
  }

  private void keepMessage(String message) {
    System.err.println(message);
    messages.add(message);
    if (messages.size() > KEPT_MESSAGE_LINES) messages.remove();
  }

  private void takeReport(String report) {
    if (!report.startsWith(COUNTER)) return;
    int comma = report.lastIndexOf(',');
    counters.merge(report.substring(COUNTER.length(), comma),
        Long.parseLong(report.substring(comma + 1)), Long::sum);
  }

  /** A bash word in ASCII, since Java spoils other arguments on a node whose locale is C. */
  private static String quoted(String text) {
    StringBuilder word = new StringBuilder("$'");
    for (byte b : text.getBytes(StandardCharsets.UTF_8)) word.append(String.format("\\x%02x", b));
    return word.append("'").toString();
  }

  private static Iterator<String> linesOf(InputStream in, Charset charset) {
    return new BufferedReader(new InputStreamReader(in, charset), 1 << 16).lines().iterator();
  }

  private interface Work {
    void run() throws Exception;
  }

  private static Future<?> start(Work work) {
    FutureTask<Void> task = new FutureTask<>(() -> {
      work.run();
      return null;
    });
    Thread thread = new Thread(task, "szl-pipe");
    thread.setDaemon(true);
    thread.start();
    return task;
  }

  private static Throwable failureOf(Future<?> work) throws InterruptedException {
    try {
      work.get();
      return null;
    } catch (ExecutionException failure) {
      return failure.getCause();
    }
  }
}
