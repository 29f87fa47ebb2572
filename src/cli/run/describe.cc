#include "cli/run/describe.h"

#include "driver/description.h"
#include "os/standard_streams.h"

namespace szl {

Status DescribeCommand(const CommandLine& line) {
  JobSpec spec = line.flags;
  spec.inputs = line.operands.empty() ? Flags::List{"-"} : line.operands;
  SZL_ASSIGN_OR_RETURN(const Description description, DescribeInputs(spec));
  return PrintOut(description.text);
}

}  // namespace szl
