#include "input/intrinsics.h"

#include "formats/decimal_mark.h"
#include "formats/record_json.h"
#include "formats/text_order.h"
#include "formats/value_comparison.h"
#include "input/partitions.h"
#include "input/side_files.h"
#include "input/side_records.h"

namespace szl {

std::vector<Intrinsic> InputIntrinsics() {
  return {CompareValuesIntrinsic(), LoadCsvIntrinsic(),     LoadRecordsIntrinsic(),
          PartitionIntrinsic(),     PlainNumberIntrinsic(), RecordJsonIntrinsic(),
          SameValueIntrinsic(),     SortableIntrinsic()};
}

}  // namespace szl
