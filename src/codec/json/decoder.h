#pragma once

#include <string>
#include <vector>

#include "codec/json/plan.h"
#include "codec/time/zone.h"
#include "runtime/context.h"
#include "runtime/value.h"

namespace szl {

// T(text, "json") for one type. Each thread needs its own copy.
class JsonDecoder {
 public:
  // `zone` is for times that name none.
  JsonDecoder(const JsonPlans& plans, const JsonPlan& plan, const TimeZone& zone);

  // `text` is bytes or a string, and the result may hold views of it. Returns false, and sets the
  // context's cause, if it is not JSON or does not fit the type, even in a field that is not read.
  bool Decode(Context& context, const Value& text, Value& result);

 private:
  class Builder;

  // A member that the program reads, and that may be absent. One that always is, is likely
  // misspelt.
  struct OptionalMember {
    uint32_t id;
    std::string name;  // With the steps to it, as in "user.id".
    bool is_of_message;
  };

  void ListOptionalMembers(const JsonPlan& plan, const std::string& prefix, int depth);
  void NoteMembers(Context& context);

  std::vector<OptionalMember> unseen_;
  std::vector<uint8_t> was_seen_;  // By JsonPlan::Member::id.
  bool has_decoded_ = false;
  const JsonPlan* plan_;
  TimeZone zone_;
};

}  // namespace szl
