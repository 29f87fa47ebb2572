// The generator is SplitMix64. With --seed it starts afresh for each record, from the seed and the
// record's position, so that a record draws the same numbers whichever thread runs it.
#include <random>

#include "intrinsics/groups.h"

namespace szl {
namespace {

uint64_t Scramble(uint64_t x) {
  x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9;
  x = (x ^ x >> 27) * 0x94D049BB133111EB;
  return x ^ x >> 31;
}

void Seed(Context& context, bool seeded) {
  if (seeded) {
    // Statics have the position of the first record, but must not draw its numbers.
    const uint64_t seed = context.run == 0 ? ~context.seed : context.seed;
    context.random_state = Scramble(Scramble(seed) + context.position);
  } else if (context.random_run == UINT64_MAX) {
    std::random_device device;
    context.random_state = uint64_t{device()} << 32 | device();
  }
  context.random_run = context.run;
}

uint64_t Draw(Context& context, bool seeded) {
  if (context.random_run != context.run) Seed(context, seeded);
  return Scramble(context.random_state += 0x9E3779B97F4A7C15);
}

Routine BindRand(const CallSite& site) {
  return MakeRoutine([seeded = site.options.seeded](Context& context, const Value*, Value& result) {
    // The middle of one of 2^52 equal intervals, and so never 0 or 1.
    result = Value::Float((static_cast<double>(Draw(context, seeded) >> 12) + 0.5) * 0x1p-52);
  });
}

Routine BindNrand(const CallSite& site) {
  return MakeRoutine(
      [seeded = site.options.seeded](Context& context, const Value* args, Value& result) {
        if (args[0].as_int() <= 0) {
          return context.Undefined("nrand needs a positive bound, not {0}", args[0].as_int());
        }
        const uint64_t bound = args[0].word;
        const uint64_t surplus = (0 - bound) % bound;  // These draws would favour small results.
        uint64_t draw = Draw(context, seeded);
        while (draw < surplus) draw = Draw(context, seeded);
        result = Value::Uint(draw % bound);
        return true;
      });
}

}  // namespace

std::vector<Intrinsic> RandomIntrinsics() {
  return {
      {"rand", "(): float",
       "A random number strictly between 0 and 1. With --seed, a record draws the same numbers in "
       "every run.",
       Effect::kVaries, BindRand},
      {"nrand", "(n: int): int",
       "A random int from 0 to n - 1, seeded as rand is. Undefined unless n is positive.",
       Effect::kVaries, BindNrand},
  };
}

}  // namespace szl
