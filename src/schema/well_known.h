#pragma once

namespace google::protobuf {
class DescriptorPool;
}  // namespace google::protobuf

namespace szl {

// The files under google/protobuf/ that libprotobuf has compiled in.
const google::protobuf::DescriptorPool& WellKnownFiles();

}  // namespace szl
