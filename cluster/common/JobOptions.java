package szl;

import java.util.ArrayList;
import java.util.List;

/** A driver's arguments, each NAME=VALUE, as the `submit` script passes them. */
final class JobOptions {
  final List<String> inputs = new ArrayList<>();
  final List<String> include = new ArrayList<>();
  final List<String> exclude = new ArrayList<>();
  /** The names of the program's mrcounter tables. */
  final List<String> counters = new ArrayList<>();

  /** Where on the cluster to leave the result, or null to fetch it into `localResult`. */
  String output;

  String localResult;
  /** What a task needs if it is to start in the middle of a file. See cli/cluster/task.h. */
  enum Splitting { LINES, RUN_ON, HEADER, NONE }

  Splitting splitting = Splitting.LINES;
  long splitSize;
  /** Zero for a number that suits the input. */
  int reducers;

  boolean printStats;
  long maxUndefs = Long.MAX_VALUE;

  JobOptions(String[] arguments) {
    for (String argument : arguments) {
      String[] parts = argument.split("=", 2);
      set(parts[0], parts[1]);
    }
  }

  // clang-format off
  private void set(String name, String value) {
    switch (name) {
      case "counter": counters.add(value); break;
      case "exclude": exclude.add(value); break;
      case "include": include.add(value); break;
      case "input": inputs.add(value); break;
      case "local_result": localResult = value; break;
      case "max_undefs": maxUndefs = Long.parseLong(value); break;
      case "output": output = value; break;
      case "reducers": reducers = Integer.parseInt(value); break;
      case "split_size": splitSize = Long.parseLong(value); break;
      case "splitting": splitting = Splitting.valueOf(value); break;
      case "stats": printStats = Boolean.parseBoolean(value); break;
      default: throw new IllegalArgumentException(name);
    }
  }
  // clang-format on

  /** A map task leaves far less than it reads, so one reducer serves many. */
  int reducersFor(int maps) {
    return reducers > 0 ? reducers : (int) Math.ceil(Math.sqrt(maps));
  }
}
