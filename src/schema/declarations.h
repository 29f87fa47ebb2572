#pragma once

#include <string>
#include <string_view>

namespace google::protobuf {
class FileDescriptor;
}

namespace szl {

// A type declaration for each top-level enum and message of `file`, but none for its imports.
std::string Declarations(const google::protobuf::FileDescriptor& file);

// `text` as a program would write it.
std::string StringLiteral(std::string_view text);

}  // namespace szl
