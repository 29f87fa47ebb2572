#include "tables/states/value_bag.h"

#include <utility>

#include "tables/packing.h"

namespace szl {
namespace {

constexpr uint64_t kMostRepeats = uint64_t{1} << 62;

}  // namespace

// Steps through one list, and checks it.
class ValueBag::Reader {
 public:
  Reader(const SzlType& type, std::string_view list, const PieceSource* pieces = nullptr)
      : type_(&type), in_(list), pieces_(pieces) {}

  // False at the end, and after a failure. The reader may not be moved after the first call.
  bool Next() {
    if (pieces_ != nullptr && cursor_ == 0 && !NextPiece()) return false;
    while ((count_ = in_.GetUint()) == 0) {
      if (pieces_ == nullptr || !in_.ok()) return false;
      if (!in_.rest().empty()) in_.Fail();
      if (!in_.ok() || !NextPiece()) return false;
    }
    const std::string_view previous = std::exchange(value_, in_.GetEncoded(*type_));
    const uint64_t previous_prefix = std::exchange(prefix_, PrefixOf(value_));
    const bool ascends =
        !std::exchange(has_value_, true) || previous_prefix < prefix_ || previous < value_;
    if (!ascends || count_ > kMostRepeats) in_.Fail();
    return in_.ok();
  }

  std::string_view value() const { return value_; }
  uint64_t count() const { return count_; }
  const SzlDecoder& decoder() const { return in_; }
  Status status() const { return in_.ok() ? status_ : in_.Finish(); }

  bool IsAfter(const Reader& other) const {
    return prefix_ != other.prefix_ ? prefix_ > other.prefix_ : value_ > other.value_;
  }

 private:
  static uint64_t PrefixOf(std::string_view value) {
    return __builtin_bswap64(LoadShort(value.data(), std::min(value.size(), sizeof(uint64_t))));
  }

  bool NextPiece() {
    value_ = last_of_piece_ = std::string(value_);
    const Result<bool> found = (*pieces_)(cursor_, piece_);
    status_ = found.status();
    in_ = SzlDecoder(piece_);
    return found.ok() && *found;
  }

  const SzlType* type_;
  SzlDecoder in_;
  std::string_view value_;
  uint64_t prefix_ = 0;  // The first bytes of the value, as a number that compares as they do.
  uint64_t count_ = 0;
  bool has_value_ = false;

  const PieceSource* pieces_;
  uint64_t cursor_ = 0;
  std::string piece_;
  std::string last_of_piece_;
  Status status_;
};

void ValueBag::Add(std::string_view value) {
  Borrow(1, [value](size_t, SzlEncoder& out) {
    out.PutUint(1);
    out.PutEncoded(value);
  });
  CombineIfMany();
}

void ValueBag::Merge(SzlDecoder& list) {
  Reader reader(type_, list.rest());
  uint64_t size = 0;
  while (reader.Next()) ++size;
  if (!reader.decoder().ok()) return list.Fail();
  if (size != 0) {
    lists_.push_back({bytes_.size(), size});
    bytes_.append(list.rest().data(), reader.decoder().rest().data());
  }
  list = reader.decoder();
  CombineIfMany();
}

// The first list, which is the last combination, must be at most half of the bytes. So each value
// is combined only a few times.
void ValueBag::CombineIfMany() {
  constexpr size_t kManyLists = 64;
  if (lists_.size() < kManyLists || 2 * lists_[1].start > bytes_.size()) return;
  std::vector<PieceSource> long_lists = std::exchange(long_lists_, {});
  std::string combined;
  SzlEncoder out(combined);
  uint64_t size = 0;
  std::ignore = ForEach([&](std::string_view value, uint64_t count) {
    out.PutUint(count);
    out.PutEncoded(value);
    ++size;
    return true;
  });
  out.PutUint(0);
  bytes_ = std::move(combined);
  lists_ = {{0, size}};
  long_lists_ = std::move(long_lists);
}

std::vector<ValueBag::Reader> ValueBag::OpenAll() const {
  std::vector<Reader> readers;
  readers.reserve(lists_.size() + long_lists_.size());
  for (const List& list : lists_)
    readers.emplace_back(type_, std::string_view(bytes_).substr(list.start));
  for (const PieceSource& pieces : long_lists_) readers.emplace_back(type_, "", &pieces);
  return readers;
}

Status ValueBag::ForEach(const std::function<bool(std::string_view, uint64_t)>& visit) const {
  std::vector<Reader> readers = OpenAll();
  std::vector<Reader*> heap;
  const auto is_after = [](const Reader* a, const Reader* b) { return a->IsAfter(*b); };
  const auto advance = [&](Reader& reader) {
    if (!reader.Next()) return reader.status().ok();
    heap.push_back(&reader);
    std::ranges::push_heap(heap, is_after);
    return true;
  };
  const auto take_least = [&]() -> Reader& {
    std::ranges::pop_heap(heap, is_after);
    Reader& least = *heap.back();
    heap.pop_back();
    return least;
  };

  for (Reader& reader : readers) {
    if (!advance(reader)) return reader.status();
  }
  while (!heap.empty()) {
    Reader& least = take_least();
    uint64_t count = least.count();
    while (!heap.empty() && !heap[0]->IsAfter(least)) {
      Reader& same = take_least();
      count = std::min(count + same.count(), kMostRepeats);
      if (!advance(same)) return same.status();
    }
    if (!visit(least.value(), repeats_ == Repeats::kCounted ? count : 1)) break;
    if (!advance(least)) return least.status();
  }
  return {};
}

Result<uint64_t> ValueBag::CountDistinct() const {
  if (is_one_list()) return lists_[0].size;
  uint64_t distinct = 0;
  SZL_RETURN_IF_ERROR(ForEach([&](std::string_view, uint64_t) { return ++distinct != 0; }));
  return distinct;
}

Result<__uint128_t> ValueBag::CountAll() const {
  __uint128_t all = 0;
  for (Reader& reader : OpenAll()) {
    while (reader.Next()) all += reader.count();
    SZL_RETURN_IF_ERROR(reader.status());
  }
  return all;
}

Status ValueBag::Flush(SzlEncoder& list) const {
  if (is_one_list()) {
    list.PutEncoded(bytes_);
    return {};
  }
  SZL_RETURN_IF_ERROR(ForEach([&](std::string_view value, uint64_t count) {
    list.PutUint(count);
    list.PutEncoded(value);
    return true;
  }));
  list.PutUint(0);
  return {};
}

Status ValueBag::FlushPieces(const PieceWriter& write) const {
  std::string piece;
  SzlEncoder out(piece);
  Status written;
  const auto end_piece = [&] {
    out.PutUint(0);
    written = write(piece);
    piece.clear();
    return written.ok();
  };
  SZL_RETURN_IF_ERROR(ForEach([&](std::string_view value, uint64_t count) {
    out.PutUint(count);
    out.PutEncoded(value);
    return piece.size() < kPieceBytes || end_piece();
  }));
  if (!piece.empty()) end_piece();
  return written;
}

void ValueBag::Clear() {
  bytes_.clear();
  lists_.clear();
  long_lists_.clear();
}

}  // namespace szl
