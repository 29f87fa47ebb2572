// Each file of intrinsics returns its entries from one function. To add a file, declare its
// function here and list it in registry.cc.
//
// Every run of szl calls them all, so they only make entries: other work belongs in `bind`.
#pragma once

#include <vector>

#include "intrinsics/intrinsic.h"

namespace szl {

std::vector<Intrinsic> CollectionIntrinsics();
std::vector<Intrinsic> CsvIntrinsics();
std::vector<Intrinsic> EnvironmentIntrinsics();
std::vector<Intrinsic> FingerprintIntrinsics();
std::vector<Intrinsic> FormIntrinsics();
std::vector<Intrinsic> FormatIntrinsics();
std::vector<Intrinsic> JsonIntrinsics();
std::vector<Intrinsic> LetterCaseIntrinsics();
std::vector<Intrinsic> MatchIntrinsics();
std::vector<Intrinsic> MathIntrinsics();
std::vector<Intrinsic> NetworkIntrinsics();
std::vector<Intrinsic> PackingIntrinsics();
std::vector<Intrinsic> PatternIntrinsics();
std::vector<Intrinsic> ProtoIntrinsics();
std::vector<Intrinsic> RandomIntrinsics();
std::vector<Intrinsic> ReplaceIntrinsics();
std::vector<Intrinsic> RoundingIntrinsics();
std::vector<Intrinsic> SawIntrinsics();
std::vector<Intrinsic> SearchIntrinsics();
std::vector<Intrinsic> SplitIntrinsics();
std::vector<Intrinsic> TimeIntrinsics();

// The `bind` of a function that gains nothing from knowing its call site. `kBody` takes and returns
// what the body of a Routine does.
template <auto kBody>
Routine Always(const CallSite& /*site*/) {
  return MakeRoutine([](Context& context, const Value* args, Value& result) {
    return kBody(context, args, result);
  });
}

}  // namespace szl
