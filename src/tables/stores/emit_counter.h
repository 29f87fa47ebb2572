#pragma once

#include "runtime/context.h"
#include "tables/hash.h"
#include "tables/stores/store.h"

namespace szl {

// Gives each emit to one table its place in the input, and random bits that follow from that place.
class EmitCounter {
 public:
  // Call once for each emit, or once for a batch that takes `count` numbers of the sequence.
  EmitOrder Count(const Context& context, uint64_t count = 1) {
    order_ = {context.position, context.position == order_.position ? next_sequence_ : 0};
    next_sequence_ = order_.sequence + count;
    return order_;
  }

  // For the emit last counted. The record takes part so that two days' jobs, whose results may be
  // merged, draw independently.
  uint64_t Draw(const Context& context) {
    if (order_.sequence == 0) {
      const uint64_t place = context.seed * 0xd134'2543'de82'ef95 + order_.position;
      random_ = RandomBits(StableHash(context.input.text(), RandomBits(place).Next()));
    }
    return random_.Next();
  }

 private:
  RandomBits random_{0};
  EmitOrder order_;
  uint64_t next_sequence_ = 0;
};

}  // namespace szl
