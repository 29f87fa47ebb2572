// unique(N): the number of distinct elements. Up to N it keeps their 64-bit hashes and is exact.
// Past N it spends the same 8N bytes on a HyperLogLog: each hash goes to one of 8N registers, which
// remembers the longest run of leading zeros that it has seen. The error is 1.04 / sqrt(8N).
//
// Either form depends only on the set of hashes, so the order of emits and merges does not matter.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

#include "tables/hash.h"
#include "tables/kinds/built_in.h"

namespace szl {
namespace {

constexpr size_t kMinRegisters = 1024;
constexpr int kMaxRun = 64;

// Ertl's sigma ("New cardinality estimation algorithms for HyperLogLog sketches"). It accounts for
// the share of registers that are empty, and so removes the bias at low counts without any table.
double Sigma(double x) {
  double sum = x;
  for (double scale = 1, previous = -1; sum != previous; scale *= 2) {
    previous = sum;
    x *= x;
    sum += x * scale;
  }
  return sum;
}

double Estimate(const std::vector<uint8_t>& registers) {
  std::array<size_t, kMaxRun + 1> with_run = {};
  for (const uint8_t run : registers) ++with_run[run];
  const auto size = static_cast<double>(registers.size());
  double sum = 0;
  for (int run = kMaxRun; run > 0; --run) sum = (sum + static_cast<double>(with_run[run])) / 2;
  sum += size * Sigma(static_cast<double>(with_run[0]) / size);
  return size * size / (2 * std::numbers::ln2 * sum);
}

// A set of non-zero hashes, in an array that is at most three quarters full.
class HashSet {
 public:
  void Insert(uint64_t hash) {
    if (4 * (size_ + 1) > 3 * slots_.size()) Grow();
    const size_t mask = slots_.size() - 1;
    size_t at = hash & mask;
    while (slots_[at] != 0 && slots_[at] != hash) at = (at + 1) & mask;
    size_ += slots_[at] == 0;
    slots_[at] = hash;
  }

  std::vector<uint64_t> Hashes() const {
    std::vector<uint64_t> hashes = slots_;
    std::erase(hashes, 0);
    return hashes;
  }

  size_t size() const { return size_; }
  size_t Memory() const { return slots_.size() * sizeof(uint64_t); }

 private:
  void Grow() {
    const size_t capacity = std::max<size_t>(2, 2 * slots_.size());
    size_ = 0;
    for (const uint64_t hash : std::exchange(slots_, std::vector<uint64_t>(capacity))) {
      if (hash != 0) Insert(hash);
    }
  }

  std::vector<uint64_t> slots_;
  size_t size_ = 0;
};

class UniqueEntry final : public SzlTabEntry {
 public:
  explicit UniqueEntry(size_t exact_limit) : exact_limit_(exact_limit) {}

  void Add(const SzlEmit& emit) override {
    Insert(std::max<uint64_t>(StableHash(emit.element), 1));
  }

  void Flush(std::string& state) override {
    Settle();
    SzlEncoder out(state);
    out.PutBool(is_exact());
    if (!is_exact()) {
      state.append(reinterpret_cast<const char*>(registers_.data()), registers_.size());
      return;
    }
    std::vector<uint64_t> hashes = exact_.Hashes();
    std::ranges::sort(hashes);
    out.PutUint(hashes.size());
    for (const uint64_t hash : hashes) out.PutUint(hash);
  }

  Status Merge(std::string_view state) override {
    SzlDecoder in(state);
    if (in.GetBool()) {
      for (uint64_t left = in.GetUint(); left > 0 && in.ok(); --left) {
        const uint64_t hash = in.GetUint();
        hash == 0 ? in.Fail() : Insert(hash);
      }
      return in.Finish();
    }
    const std::string_view runs = in.rest();
    const auto is_run = [](char run) { return static_cast<uint8_t>(run) <= kMaxRun; };
    if (runs.size() != register_count() || !std::ranges::all_of(runs, is_run)) {
      in.Fail();
      return in.Finish();
    }
    if (is_exact()) SwitchToRegisters();
    for (size_t i = 0; i < runs.size(); ++i)
      registers_[i] = std::max<uint8_t>(registers_[i], runs[i]);
    return {};
  }

  void Results(SzlResults& results) override {
    Settle();
    results.AddRow().PutInt(Count());
  }

  void Clear() override {
    exact_ = {};
    registers_.clear();
    waiting_ = 0;
  }

  size_t Memory() const override { return sizeof *this + exact_.Memory() + registers_.capacity(); }

 private:
  bool is_exact() const { return registers_.empty(); }
  size_t register_count() const { return std::max(kMinRegisters, 8 * exact_limit_); }

  void Insert(uint64_t hash) {
    if (!is_exact()) return ObserveLater(hash);
    exact_.Insert(hash);
    if (exact_.size() > exact_limit_) SwitchToRegisters();
  }

  // As a fraction, the hash times the number of registers has a whole part, which picks one of
  // them, and a remainder that is still uniform. So that number need not be a power of two.
  __uint128_t Scale(uint64_t hash) const { return __uint128_t{hash} * registers_.size(); }
  uint8_t& RegisterOf(uint64_t hash) { return registers_[static_cast<size_t>(Scale(hash) >> 64)]; }

  void Observe(uint64_t hash) {
    const int run = std::countl_zero(static_cast<uint64_t>(Scale(hash)) | 1) + 1;
    if (run > RegisterOf(hash)) RegisterOf(hash) = static_cast<uint8_t>(run);
  }

  // The registers of many keys do not fit the cache, so a hash waits while its own is fetched.
  void ObserveLater(uint64_t hash) {
    __builtin_prefetch(&RegisterOf(hash));
    Settle();
    waiting_ = hash;
  }

  void Settle() {
    if (waiting_ != 0) Observe(std::exchange(waiting_, 0));
  }

  void SwitchToRegisters() {
    registers_.resize(register_count());
    for (const uint64_t hash : std::exchange(exact_, {}).Hashes()) Observe(hash);
  }

  int64_t Count() const {
    if (exact_limit_ == 0) return 0;  // As in the original.
    if (is_exact()) return static_cast<int64_t>(exact_.size());
    const auto at_least = static_cast<double>(exact_limit_ + 1);
    return std::llround(std::clamp(Estimate(registers_), at_least, 0x1p62));
  }

  size_t exact_limit_;
  HashSet exact_;
  std::vector<uint8_t> registers_;
  uint64_t waiting_ = 0;
};

class UniqueWriter final : public SzlTabWriter {
 public:
  explicit UniqueWriter(const SzlTableType& type)
      : SzlTabWriter(type, {{"count", {SzlType::Kind::kInt}}}) {}

  std::unique_ptr<SzlTabEntry> CreateEntry() const override {
    return std::make_unique<UniqueEntry>(*type().parameter);
  }
  bool HasOneRow() const override { return true; }
  bool DependsOnOrder() const override { return false; }
};

}  // namespace

WriterOrError CreateUnique(const SzlTableType& type) {
  return std::make_unique<UniqueWriter>(type);
}

}  // namespace szl
