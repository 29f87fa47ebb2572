#include "arrow/export.h"

#include <array>
#include <cerrno>
#include <deque>

#include "results/type_survey.h"

namespace szl {
namespace {

constexpr int64_t kNullableFlag = 2;
constexpr int64_t kMostBatchRows = 65'536;
constexpr size_t kMostBatchBytes = size_t{16} << 20;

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
  std::array<std::vector<char>, 3> buffers;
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
    Clear();
  }

  int64_t length() const { return length_; }

  // These return false for a value that the column cannot hold.
  bool Add(const Value& cell) {
    if (may_be_absent_ && cell.is_absent()) {
      AddNull();
      return is_nullable_;
    }
    const bool fits = AddPresent(ShownCell(declared_.kind, kind_, cell));
    return EndCell(true) && fits;
  }
  bool AddFields(Cells fields) {
    bool fits = true;
    for (size_t i = 0; i < fields.size(); ++i) fits &= children_[i].Add(fields[i]);
    return EndCell(true) && fits;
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
    held->buffers = {std::move(validity_), std::move(values_), std::move(text_)};
    for (size_t i = 0; i < held->buffers.size(); ++i) {
      held->buffers[i].reserve(1);  // Even an empty buffer must have an address.
      held->buffer_addresses[i] = held->buffers[i].data();
    }
    for (ColumnBuilder& child : children_) child.Take(held->children.emplace_back());
    out = {.length = length_,
           .null_count = null_count_,
           .n_buffers = kind_ == Kind::kTuple ? 1
                        : is_text()           ? 3
                                              : 2,
           .buffers = held->buffer_addresses.data()};
    Exported<ArrowArray>::HandOver(std::move(held), out);
    Clear();
  }

 private:
  bool is_text() const { return kind_ == Kind::kString || kind_ == Kind::kBytes; }
  bool has_items() const { return kind_ == Kind::kArray || kind_ == Kind::kMap; }

  void Clear() {
    validity_ = values_ = text_ = {};
    length_ = null_count_ = 0;
    if (is_text() || has_items()) PushValue(int32_t{0});
  }

  void PushBit(std::vector<char>& bits, bool bit) const {
    if (length_ % 8 == 0) bits.push_back(0);
    bits.back() = static_cast<char>(bits.back() | int{bit} << length_ % 8);
  }

  void PushValue(auto value) {
    const char* const bytes = reinterpret_cast<const char*>(&value);
    values_.insert(values_.end(), bytes, bytes + sizeof value);
  }

  // Returns false if the offset is too large for its 32 bits.
  bool EndCell(bool is_present) {
    const int64_t end = is_text() ? std::ssize(text_) : has_items() ? children_[0].length_ : 0;
    if (is_text() || has_items()) PushValue(static_cast<int32_t>(end));
    PushBit(validity_, is_present);
    ++length_;
    return end <= INT32_MAX;
  }

  bool AddPresent(const Value& cell) {
    bool fits = true;
    if (is_text()) {
      text_.insert(text_.end(), cell.text().begin(), cell.text().end());
    } else if (kind_ == Kind::kBool) {
      PushBit(values_, cell.as_bool());
    } else if (kind_ == Kind::kNumber) {
      PushValue(Number(cell).as_whole());
    } else if (kind_ == Kind::kMap) {
      ColumnBuilder& entries = children_[0];
      ForEachPart(declared_, cell, [&](size_t field, const Value& part) {
        fits &= entries.children_[field].Add(part);
        if (field == 1) entries.EndCell(true);
      });
    } else if (declared_.is_composite()) {
      ForEachPart(declared_, cell,
                  [&](size_t field, const Value& part) { fits &= children_[field].Add(part); });
    } else {
      PushValue(cell.word);
    }
    return fits;
  }

  void AddNull() {
    if (kind_ == Kind::kBool) {
      PushBit(values_, false);
    } else if (kind_ == Kind::kTuple) {
      for (ColumnBuilder& child : children_) child.AddNull();
    } else if (kind_ == Kind::kNumber) {
      PushValue(Int128{0});
    } else if (!is_text() && !has_items()) {
      PushValue(uint64_t{0});
    }
    EndCell(false);
    ++null_count_;
  }

  std::string name_;
  SzlType declared_;  // Of a value that is present.
  Kind kind_;         // As it is shown.
  bool may_be_absent_;
  bool is_nullable_;
  std::vector<ColumnBuilder> children_;
  std::vector<char> validity_;
  std::vector<char> values_;  // Or offsets.
  std::vector<char> text_;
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

  const ColumnBuilder& builder() const { return builder_; }
  const Status& status() const { return status_; }

  int Next(ArrowArray& out) try {
    const auto lock =
        guard_ == nullptr ? std::unique_lock<std::mutex>() : std::unique_lock(*guard_);
    for (size_t bytes = 0; status_.ok() && builder_.length() < kMostBatchRows &&
                           bytes < kMostBatchBytes && cursor_.Next();
         bytes += cursor_.key().size() + cursor_.values().size()) {
      if (!builder_.AddFields(cursor_.cells()))
        status_ = Error("a row of `{}` has a value that Arrow's columns cannot hold", rows_.name());
    }
    if (status_.ok()) status_ = cursor_.status();
    if (!status_.ok()) return EIO;
    out = {};
    if (builder_.length() > 0) builder_.Take(out);
    return 0;
  } catch (const std::exception& error) {  // The caller may not be C++.
    status_ = Status::Error(error.what());
    return ENOMEM;
  }

 private:
  const Rows rows_;
  std::mutex* const guard_;
  RowCursor cursor_{rows_};
  ColumnBuilder builder_;
  Status status_;
};

}  // namespace

Result<Owned<ArrowArrayStream>> ExportRows(Rows rows, std::mutex* guard) {
  SZL_ASSIGN_OR_RETURN(const SzlType shown, ShownRowType(rows, Survey::kVerbatimAndNumbers));
  ArrowArrayStream stream = {
      .get_schema =
          [](ArrowArrayStream* self, ArrowSchema* out) {
            RowExporter::Of(self).builder().Describe(*out);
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
