#include "arrow/export.h"

#include <array>
#include <cerrno>
#include <deque>
#include <utility>

#include "os/thread.h"
#include "results/type_survey.h"

namespace szl {
namespace {

constexpr int64_t kNullableFlag = 2;
constexpr int64_t kMostBatchRows = 65'536;
constexpr size_t kMostBatchBytes = size_t{2}
                                   << 20;  // So that it is still in the cache when it is used.

// The values of one column in one batch. Each type uses only some of these.
struct ColumnBuffers {
  // Empty ones, with room for as much as these hold.
  ColumnBuffers Successor() const {
    ColumnBuffers next;
    next.words.reserve(words.size());
    next.offsets.reserve(offsets.size());
    next.text.reserve(text.size() + text.size() / 8);
    return next;
  }

  std::vector<uint8_t> validity;  // Empty if nothing is null.
  std::vector<uint8_t> bools;
  std::vector<uint64_t> words;
  std::vector<int32_t> offsets;
  std::string text;
};

// What an exported schema or array points to. A consumer may take a child away and keep it longer.
template <class Struct>
struct Exported {
  // Gives `out` the children, and ownership of `self`.
  static void HandOver(std::unique_ptr<Exported> self, Struct& out) {
    for (Owned<Struct>& child : self->children) self->child_addresses.push_back(&child);
    out.n_children = std::ssize(self->children);
    out.children = self->child_addresses.data();
    out.private_data = self.release();
    out.release = [](Struct* released) {
      delete static_cast<Exported*>(released->private_data);
      released->release = nullptr;
    };
  }

  std::deque<Owned<Struct>> children;
  std::vector<Struct*> child_addresses;
  std::string name;
  ColumnBuffers buffers;
  std::array<const void*, 3> buffer_addresses = {};
};

// Gathers the cells of one type in Arrow's buffers.
class ColumnBuilder {
 public:
  using Kind = SzlType::Kind;

  // `shown` is a part of what ShownRowType gives.
  ColumnBuilder(std::string name, const SzlType& declared, const SzlType& shown,
                bool is_nullable = true)
      : name_(std::move(name)),
        declared_(PresentType(declared)),
        kind_(PresentType(shown).kind),
        may_be_absent_(MayBeAbsent(declared)),
        is_nullable_(is_nullable) {
    const std::vector<SzlField>& parts = declared_.fields;
    const std::vector<SzlField>& shown_parts = PresentType(shown).fields;
    if (kind_ == Kind::kArray) children_.emplace_back("item", parts[0].type, shown_parts[0].type);
    if (kind_ == Kind::kMap) {
      const auto entry = [](const std::vector<SzlField>& fields) {
        return SzlType{Kind::kTuple, {{"key", fields[0].type}, {"value", fields[1].type}}};
      };
      children_.emplace_back("entries", entry(parts), entry(shown_parts), false)
          .children_[0]
          .is_nullable_ = false;
    }
    std::vector<std::string> taken;
    for (size_t i = 0; kind_ == Kind::kTuple && i < parts.size(); ++i) {
      const std::string& field = parts[i].name;
      children_.emplace_back(
          ClaimName(field.empty() ? fmt::format("value_{}", i + 1) : field, taken), parts[i].type,
          shown_parts[i].type);
    }
    StartBatch({});
  }

  int64_t length() const { return length_; }

  // These return false for a value that the column cannot hold.
  [[gnu::always_inline]] bool Add(const Value& cell) {
    if (may_be_absent_ && cell.is_absent()) {
      AddNull();
      return is_nullable_;
    }
    if (is_text()) {
      declared_.kind == Kind::kNumber ? AppendNumber(Number(cell), buffers_.text)
                                      : void(buffers_.text += cell.text());
    } else if (kind_ == Kind::kInt && declared_.kind != Kind::kVerbatim) {
      buffers_.words.push_back(cell.word);
    } else if (!AddOther(ShownCell(declared_.kind, kind_, cell))) {
      return false;
    }
    return EndCell();
  }
  bool AddFields(Cells fields) {
    bool fits = true;
    for (size_t i = 0; i < fields.size(); ++i) fits &= children_[i].Add(fields[i]);
    return EndCell() && fits;
  }

  void Describe(ArrowSchema& out) const {
    // In the order of Kind. No column is shown as optional or as verbatim.
    static constexpr const char* kArrowTypes[] = {"b",  "l",  "L",  "g", "tsu:UTC", "L", "u",  "z",
                                                  "+l", "+m", "+s", "",  "d:38,0",  "",  "tDn"};
    auto held = std::make_unique<Exported<ArrowSchema>>();
    held->name = name_;
    for (const ColumnBuilder& child : children_) child.Describe(held->children.emplace_back());
    out = {.format = kArrowTypes[static_cast<size_t>(kind_)],
           .name = held->name.c_str(),
           .flags = is_nullable_ ? kNullableFlag : 0};
    Exported<ArrowSchema>::HandOver(std::move(held), out);
  }

  // Hands over the values so far, and starts again.
  void Take(ArrowArray& out) {
    auto held = std::make_unique<Exported<ArrowArray>>();
    ColumnBuffers& taken = held->buffers = std::move(buffers_);
    if (null_count_ != 0) taken.validity.resize((length_ + 7) / 8, 0xff);
    const auto address = [](auto& buffer) -> const void* {
      buffer.reserve(1);  // Even an empty buffer must have one.
      return buffer.data();
    };
    held->buffer_addresses = {null_count_ == 0 ? nullptr : taken.validity.data(),
                              is_text() || has_items() ? address(taken.offsets)
                              : kind_ == Kind::kBool   ? address(taken.bools)
                                                       : address(taken.words),
                              taken.text.data()};
    for (ColumnBuilder& child : children_) child.Take(held->children.emplace_back());
    out = {.length = length_,
           .null_count = null_count_,
           .n_buffers = kind_ == Kind::kTuple ? 1
                        : is_text()           ? 3
                                              : 2,
           .buffers = held->buffer_addresses.data()};
    StartBatch(taken.Successor());
    Exported<ArrowArray>::HandOver(std::move(held), out);
  }

 private:
  bool is_text() const { return kind_ == Kind::kString || kind_ == Kind::kBytes; }
  bool has_items() const { return kind_ == Kind::kArray || kind_ == Kind::kMap; }

  void StartBatch(ColumnBuffers empty) {
    buffers_ = std::move(empty);
    length_ = null_count_ = 0;
    if (is_text() || has_items()) buffers_.offsets.push_back(0);
  }

  // Returns false if the offset is too large for its 32 bits.
  [[gnu::always_inline]] bool EndCell() {
    ++length_;
    if (!is_text() && !has_items()) return true;
    const int64_t end = is_text() ? std::ssize(buffers_.text) : children_[0].length_;
    buffers_.offsets.push_back(static_cast<int32_t>(end));
    return end <= INT32_MAX;
  }

  void PushScalar(const Value& cell) {
    if (kind_ == Kind::kBool) {
      if (length_ % 8 == 0) buffers_.bools.push_back(0);
      buffers_.bools.back() |= int{cell.as_bool()} << length_ % 8;
    } else {
      buffers_.words.push_back(cell.word);
      if (kind_ == Kind::kNumber) buffers_.words.push_back(cell.extent);  // Its high half.
    }
  }

  bool AddOther(const Value& cell) {
    bool fits = true;
    if (kind_ == Kind::kMap) {
      ColumnBuilder& entries = children_[0];
      ForEachPart(declared_, cell, [&](size_t field, const Value& part) {
        fits &= entries.children_[field].Add(part);
        if (field == 1) entries.EndCell();
      });
    } else if (declared_.is_composite()) {
      ForEachPart(declared_, cell,
                  [&](size_t field, const Value& part) { fits &= children_[field].Add(part); });
    } else {
      PushScalar(cell);
    }
    return fits;
  }

  void AddNull() {
    if (kind_ == Kind::kTuple) {
      for (ColumnBuilder& child : children_) child.AddNull();
    } else if (!is_text() && !has_items()) {
      PushScalar({});
    }
    buffers_.validity.resize(length_ / 8 + 1, 0xff);
    buffers_.validity.back() &= ~(1 << length_ % 8);
    ++null_count_;
    EndCell();
  }

  std::string name_;
  SzlType declared_;  // Of a value that is present.
  Kind kind_;         // As it is shown.
  bool may_be_absent_;
  bool is_nullable_;
  std::vector<ColumnBuilder> children_;
  ColumnBuffers buffers_;
  int64_t length_ = 0;
  int64_t null_count_ = 0;
};

class RowExporter {
 public:
  RowExporter(Rows rows, const SzlType& shown, std::mutex* guard)
      : rows_(std::move(rows)),
        guard_(guard),
        builder_("", rows_.columns().RowType(), shown, /*is_nullable=*/false) {}

  static RowExporter& Of(ArrowArrayStream* stream) {
    return *static_cast<RowExporter*>(stream->private_data);
  }

  void Describe(ArrowSchema& out) {
    filler_.Join();
    builder_.Describe(out);
  }
  const Status& status() const { return status_; }

  int Next(ArrowArray& out) try {
    const auto lock =
        guard_ == nullptr ? std::unique_lock<std::mutex>() : std::unique_lock(*guard_);
    filler_.Join();
    if (builder_.length() == 0) Fill();
    if (!status_.ok()) return EIO;
    out = {};
    if (builder_.length() == 0) return 0;
    builder_.Take(out);
    if (guard_ == nullptr && rows_.threads() > 1 && !is_at_end_) {
      if (Result<Thread> filler = Thread::Start([this] { Fill(); }); filler.ok())
        filler_ = *std::move(filler);
    }
    return 0;
  } catch (const std::exception& error) {  // The caller may not be C++.
    status_ = Status::Error(error.what());
    return ENOMEM;
  }

 private:
  void Fill() try {
    for (size_t bytes = 0; status_.ok() && builder_.length() < kMostBatchRows &&
                           bytes < kMostBatchBytes && !(is_at_end_ = !cursor_.Next());
         bytes += cursor_.key().size() + cursor_.values().size()) {
      if (!builder_.AddFields(cursor_.cells()))
        status_ = Error("a row of `{}` has a value that Arrow's columns cannot hold", rows_.name());
    }
    if (status_.ok()) status_ = cursor_.status();
  } catch (const std::exception& error) {
    status_ = Status::Error(error.what());
  }

  const Rows rows_;
  std::mutex* const guard_;
  RowCursor cursor_{rows_};
  ColumnBuilder builder_;
  bool is_at_end_ = false;
  Status status_;
  Thread filler_;  // Makes the next batch while the caller is busy with the last.
};

}  // namespace

Result<Owned<ArrowArrayStream>> ExportRows(Rows rows, std::mutex* guard) {
  SZL_ASSIGN_OR_RETURN(const SzlType shown, ShownRowType(rows, Survey::kVerbatimAndNumbers));
  ArrowArrayStream stream = {
      .get_schema =
          [](ArrowArrayStream* self, ArrowSchema* out) {
            RowExporter::Of(self).Describe(*out);
            return 0;
          },
      .get_next = [](ArrowArrayStream* self,
                     ArrowArray* out) { return RowExporter::Of(self).Next(*out); },
      .get_last_error =
          [](ArrowArrayStream* self) { return RowExporter::Of(self).status().message().c_str(); },
      .release =
          [](ArrowArrayStream* self) {
            delete &RowExporter::Of(self);
            self->release = nullptr;
          },
      .private_data = new RowExporter(std::move(rows), shown, guard)};
  return Owned(stream);
}

}  // namespace szl
