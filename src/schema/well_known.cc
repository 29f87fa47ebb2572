#include "schema/well_known.h"

#include <google/protobuf/any.pb.h>
#include <google/protobuf/api.pb.h>
#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/duration.pb.h>
#include <google/protobuf/empty.pb.h>
#include <google/protobuf/field_mask.pb.h>
#include <google/protobuf/source_context.pb.h>
#include <google/protobuf/struct.pb.h>
#include <google/protobuf/timestamp.pb.h>
#include <google/protobuf/type.pb.h>
#include <google/protobuf/wrappers.pb.h>

namespace szl {

namespace pb = google::protobuf;

const pb::DescriptorPool& WellKnownFiles() {
  // A static link leaves out each file that nothing refers to.
  pb::LinkMessageReflection<pb::Any>();
  pb::LinkMessageReflection<pb::Api>();
  pb::LinkMessageReflection<pb::FileDescriptorSet>();
  pb::LinkMessageReflection<pb::Duration>();
  pb::LinkMessageReflection<pb::Empty>();
  pb::LinkMessageReflection<pb::FieldMask>();
  pb::LinkMessageReflection<pb::SourceContext>();
  pb::LinkMessageReflection<pb::Struct>();
  pb::LinkMessageReflection<pb::Timestamp>();
  pb::LinkMessageReflection<pb::Type>();
  pb::LinkMessageReflection<pb::BoolValue>();
  return *pb::DescriptorPool::generated_pool();
}

}  // namespace szl
