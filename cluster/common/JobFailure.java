package szl;

/** A failure whose message is complete and meant for the user, with no need of a stack trace. */
final class JobFailure extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** `report` is printed as it is. */
  JobFailure(String report) {
    super(report);
  }

  static JobFailure of(String cause) {
    return new JobFailure("szl: error: " + cause);
  }
}
