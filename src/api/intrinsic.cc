#include "sawzall/intrinsic.h"

#include <exception>
#include <memory>

#include "intrinsics/intrinsic.h"
#include "runtime/fatal.h"

namespace sawzall::untyped {
namespace {

using Kind = SzlType::Kind;

std::string Signature(const Intrinsic& intrinsic) {
  std::string signature = "(";
  for (size_t i = 0; i < intrinsic.parameters.size(); ++i) {
    signature += fmt::format("{}arg{}: {}", i == 0 ? "" : ", ", i + 1,
                             SzlType{intrinsic.parameters[i]}.ToString());
  }
  return signature + "): " + SzlType{intrinsic.result}.ToString();
}

class Caller {
 public:
  explicit Caller(const Intrinsic& intrinsic)
      : intrinsic_(intrinsic), arguments_(intrinsic.parameters.size()) {}

  bool operator()(szl::Context& context, const szl::Value* args, szl::Value& result) {
    for (size_t i = 0; i < arguments_.size(); ++i) {
      const bool is_text = intrinsic_.parameters[i] >= Kind::kString;
      arguments_[i] = is_text ? Argument{.text = args[i].text()} : Argument{args[i].word};
    }
    if (const Status status = Call(); !status.ok()) {
      return context.Undefined("{note}", "", intrinsic_.name + ": " + status.message());
    }
    if (intrinsic_.result < Kind::kString) {
      result.word = returned_.bits;
      return true;
    }
    const szl::Value bytes = szl::CopyBytes(context.heap, returned_.text);
    result = intrinsic_.result == Kind::kBytes ? Retain(bytes) : DecodeUtf8(context.heap, bytes);
    context.heap.Release(bytes);
    return true;
  }

 private:
  Status Call() {
    try {
      return intrinsic_.call(arguments_.data(), returned_);
    } catch (const std::exception& error) {
      throw szl::FatalError{
          fmt::format("{} threw an exception: {}", intrinsic_.name, error.what())};
    }
  }

  const Intrinsic& intrinsic_;
  std::vector<Argument> arguments_;
  Returned returned_;
};

struct Entry {
  Intrinsic intrinsic;
  std::string signature;
};

}  // namespace

Status Register(Intrinsic intrinsic) {
  std::string signature = Signature(intrinsic);
  // The registry holds only views of the name and signature. `bind` owns this entry, and the
  // registry keeps `bind`, so the text lasts.
  const auto entry =
      std::make_shared<const Entry>(Entry{std::move(intrinsic), std::move(signature)});
  return szl::RegisterIntrinsic({
      .name = entry->intrinsic.name,
      .signatures = entry->signature,
      .doc = entry->intrinsic.doc,
      .effect = szl::Effect::kVaries,
      .bind = [entry](const szl::CallSite&) { return szl::MakeRoutine(Caller(entry->intrinsic)); },
  });
}

}  // namespace sawzall::untyped
