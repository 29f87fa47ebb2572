// What a `proto "x.proto"` clause stands for: Sawzall declarations, as text.
#pragma once

#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/status.h"

namespace szl {

struct TranslatedProto {
  std::string path;          // Where the .proto file was found; its import name if it is built in.
  bool built_in = false;     // A well-known type, such as google/protobuf/timestamp.proto.
  std::string declarations;  // Only `type NAME = parsedmessage {...};`, with no proto clauses.
};

// Serves all the proto clauses of one program.
class ProtoTranslator {
 public:
  explicit ProtoTranslator(std::vector<std::string> include_paths)
      : include_paths_(std::move(include_paths)) {}

  // Compiles `name`, which a clause in a source file in `directory` names. It and its imports are
  // looked for there, in the include paths, then in the folders that `name` goes through. Returns
  // the files that no earlier call returned, each after its imports. A failure has one
  // "PATH:LINE:COLUMN: CAUSE" line for each error in the files.
  Result<std::vector<TranslatedProto>> Translate(const std::string& name,
                                                 const std::string& directory);

 private:
  std::vector<std::string> include_paths_;
  std::set<std::string> translated_;  // By canonical path.
};

}  // namespace szl
