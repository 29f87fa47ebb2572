#include "api/emitter_sink.h"

#include <optional>
#include <utility>

#include "runtime/fatal.h"
#include "runtime/maps.h"
#include "runtime/number.h"
#include "sawzall/szl_emitter.h"
#include "tables/stores/leaf_encoder.h"
#include "tables/type_rules.h"

namespace szl {
namespace {

using sawzall::Emitter;
using sawzall::SzlEmitter;
using Group = Emitter::Group;

void ThrowIfFailed(const Status& status) {
  if (!status.ok()) throw FatalError{status.message()};
}

// Spells an emit out as Begin, Put and End calls.
class CallingSink final : public Sink {
 public:
  CallingSink(SzlTableType type, std::shared_ptr<Emitter> emitter)
      : type_(std::move(type)), emitter_(std::move(emitter)) {}

  void Emit(Context& /*context*/, const Value* leaves) override {
    emitter_->Begin(Group::kEmit, 1);
    if (!type_.indices.empty()) PutLeaves(Group::kIndex, type_.indices, leaves);
    PutLeaves(Group::kElement, {&type_.element, 1}, leaves);
    if (type_.weight) PutLeaves(Group::kWeight, {&*type_.weight, 1}, leaves);
    emitter_->End(Group::kEmit, 1);
    ThrowIfFailed(emitter_->status());
  }

 private:
  void PutLeaves(Group group, std::span<const SzlField> fields, const Value*& leaves) {
    emitter_->Begin(group, fields.size());
    for (const SzlField& field : fields) {
      if (field.type.kind == SzlType::Kind::kTuple) {
        PutLeaves(Group::kTuple, field.type.fields, leaves);
      } else {
        Put(field.type, *leaves++);
      }
    }
    emitter_->End(group, fields.size());
  }

  void Put(const SzlType& type, const Value& value) {
    // clang-format off
    switch (type.kind) {
      case SzlType::Kind::kBool: return emitter_->PutBool(value.as_bool());
      case SzlType::Kind::kInt: return emitter_->PutInt(value.as_int());
      case SzlType::Kind::kUint: return emitter_->PutUint(value.as_uint());
      case SzlType::Kind::kFloat: return emitter_->PutFloat(value.as_float());
      case SzlType::Kind::kTime: return emitter_->PutTime(value.as_uint());
      case SzlType::Kind::kFingerprint: return emitter_->PutFingerprint(value.as_uint());
      case SzlType::Kind::kString: return emitter_->PutString(value.text());
      case SzlType::Kind::kBytes: return emitter_->PutBytes(value.text());
      case SzlType::Kind::kArray: return PutArray(type.fields[0].type, value);
      case SzlType::Kind::kMap: return PutMap(type, value);
      case SzlType::Kind::kTuple: return PutTuple(type, value);
      case SzlType::Kind::kOptional: return PutOptional(type.plain(), value);
      case SzlType::Kind::kNumber: return PutNumber(Number(value));
      case SzlType::Kind::kVerbatim: return emitter_->PutBytes(value.text());
      case SzlType::Kind::kDuration: return emitter_->PutInt(value.as_int());
    }
    // clang-format on
  }

  void PutOptional(const SzlType& held, const Value& value) {
    const size_t count = value.is_absent() ? 0 : 1;
    emitter_->Begin(Group::kArray, count);
    if (count != 0) Put(held, value);
    emitter_->End(Group::kArray, count);
  }

  void PutNumber(Number number) {
    if (!number.is_whole()) return emitter_->PutFloat(number.as_float());
    if (!number.is_int()) throw FatalError{"an Emitter cannot take a whole number of over 64 bits"};
    emitter_->PutInt(number.as_int());
  }

  void PutArray(const SzlType& element, const Value& array) {
    const bool is_scalar = IsScalar(element);
    emitter_->Begin(Group::kArray, array.size());
    for (size_t i = 0; i < array.size(); ++i) {
      Put(element, is_scalar ? Value{array.scalars()[i]} : array.elements()[i]);
    }
    emitter_->End(Group::kArray, array.size());
  }

  void PutMap(const SzlType& type, const Value& map) {
    emitter_->Begin(Group::kMap, MapEntries(map).size());
    for (const MapEntry& entry : MapEntries(map)) {
      Put(type.fields[0].type, entry.key);
      Put(type.fields[1].type, entry.value);
    }
    emitter_->End(Group::kMap, MapEntries(map).size());
  }

  void PutTuple(const SzlType& type, const Value& tuple) {
    emitter_->Begin(Group::kTuple, type.fields.size());
    for (size_t i = 0; i < type.fields.size(); ++i) Put(type.fields[i].type, tuple.fields()[i]);
    emitter_->End(Group::kTuple, type.fields.size());
  }

  const SzlTableType type_;
  const std::shared_ptr<Emitter> emitter_;
};

// For our own SzlEmitter, which stores emits encoded. It is handed the encoding directly, in place
// of the Begin, Put and End calls from which it would make the same bytes.
class EncodingSink final : public Sink {
 public:
  EncodingSink(const SzlTableType& type, std::shared_ptr<SzlEmitter> emitter)
      : key_(type.indices), element_(type.element), emitter_(std::move(emitter)) {
    if (type.weight) weight_.emplace(*type.weight);
  }

  void Emit(Context& /*context*/, const Value* leaves) override {
    const Value* element = leaves + key_.leaf_count();
    const std::string_view weight = weight_ ? weight_->Encode(element + element_.leaf_count()) : "";
    ThrowIfFailed(emitter_->Add(key_.Encode(leaves), element_.Encode(element), weight));
  }

 private:
  LeafEncoder key_;
  LeafEncoder element_;
  std::optional<LeafEncoder> weight_;
  const std::shared_ptr<SzlEmitter> emitter_;
};

}  // namespace

std::unique_ptr<Sink> NewEmitterSink(const SzlTableType& type, std::shared_ptr<Emitter> emitter) {
  if (auto aggregating = std::dynamic_pointer_cast<SzlEmitter>(emitter)) {
    return std::make_unique<EncodingSink>(type, std::move(aggregating));
  }
  return std::make_unique<CallingSink>(type, std::move(emitter));
}

}  // namespace szl
