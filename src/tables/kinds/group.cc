#include "tables/kinds/group.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "tables/kinds/built_in.h"
#include "tables/stores/leaf_encoder.h"

namespace szl {
namespace {

constexpr uint64_t kEveryAggregate = GroupWriter::kEveryAggregate;

SzlColumn GroupColumn(const SzlTableType& type, std::span<const Aggregate> aggregates) {
  SzlType row = type.element.type;
  for (size_t i = 0; i < aggregates.size(); ++i) row.fields[i].type = aggregates[i].result;
  return {"value", std::move(row)};
}

// `put(i, row)` writes the result of the i-th aggregate.
void AddGroupRow(const GroupWriter& writer, SzlResults& results, auto put) {
  SzlEncoder row = results.AddRow();
  for (size_t i = 0; i < writer.aggregates().size(); ++i) {
    if (const Status status = put(i, row); !status.ok()) [[unlikely]] {
      const std::string& name = writer.type().element.type.fields[i].name;
      return results.Fail(Error("`{}`: {}", name, status.message()));
    }
  }
}

// A key's state is those of its aggregates, one after another.
class GroupAccumulator final : public Accumulator {
 public:
  explicit GroupAccumulator(const GroupWriter& writer) : writer_(writer) {
    size_t leaves = 0;
    for (const SzlField& input : writer.type().element.type.fields) {
      parts_.push_back({writer.aggregates()[parts_.size()].new_aggregator(), words_, leaves});
      words_ += parts_.back().aggregator->words();
      leaves += LeafTypes({&input, 1}).size();
    }
  }

  size_t words() const override { return words_; }

  void Add(const Updates& updates) override {
    Updates own = updates;
    allocated_ = 0;
    for (const Part& part : parts_) {
      own.first_value = updates.first_value + part.first_leaf;
      part.aggregator->Add(own, part.offset);
      allocated_ += part.aggregator->allocated();
    }
  }

  bool TakesRepeats() const override { return !writer_.has_places() && !writer_.DependsOnOrder(); }

  void Flush(uint64_t* state, std::string& out) const override {
    SzlEncoder encoder(out);
    encoder.PutUint(kEveryAggregate);
    for (const Part& part : parts_) part.aggregator->Flush(state + part.offset, encoder);
  }

  void Results(uint64_t* state, SzlResults& results) const override {
    AddGroupRow(writer_, results, [&](size_t i, SzlEncoder& row) {
      return parts_[i].aggregator->PutResult(state + parts_[i].offset, row);
    });
  }

  bool PutAggregate(uint64_t* state, size_t aggregate, SzlEncoder out) const override {
    return parts_[aggregate].aggregator->PutResult(state + parts_[aggregate].offset, out).ok();
  }

  bool MergeInto(uint64_t* state, SzlTabEntry& entry) const override {
    for (size_t i = 0; i < parts_.size(); ++i) {
      parts_[i].aggregator->MergeInto(state + parts_[i].offset,
                                      static_cast<GroupEntry&>(entry).part(i));
    }
    return true;
  }

  void Release(uint64_t* state) override {
    for (const Part& part : parts_) part.aggregator->Release(state + part.offset);
  }

 private:
  struct Part {
    std::unique_ptr<Aggregator> aggregator;
    size_t offset;
    size_t first_leaf;
  };

  const GroupWriter& writer_;
  std::vector<Part> parts_;
  size_t words_ = 0;
};

}  // namespace

GroupWriter::GroupWriter(const SzlTableType& type, std::vector<Aggregate> aggregates)
    : AccumulatingWriter(type, {GroupColumn(type, aggregates)}),
      aggregates_(std::move(aggregates)) {}

std::unique_ptr<SzlTabEntry> GroupWriter::CreateEntry() const {
  return std::make_unique<GroupEntry>(*this);
}

std::unique_ptr<Accumulator> GroupWriter::CreateAccumulator() const {
  return std::make_unique<GroupAccumulator>(*this);
}

bool GroupWriter::Any(bool Aggregate::* trait) const {
  return std::ranges::any_of(aggregates_, trait);
}

GroupEntry::GroupEntry(const GroupWriter& writer) : writer_(writer) {
  for (const Aggregate& aggregate : writer.aggregates()) parts_.push_back(aggregate.new_entry());
}

void GroupEntry::Add(const SzlEmit& emit) {
  SzlDecoder inputs(emit.element);
  for (const auto& part : parts_) part->Add(inputs);
}

Status GroupEntry::Merge(std::string_view state) {
  SzlDecoder in(state);
  const uint64_t number = in.GetUint();
  if (number == kEveryAggregate) {
    for (const auto& part : parts_) part->Merge(in);
  } else if (number <= parts_.size() && writer_.aggregates()[number - 1].has_bag) {
    parts_[number - 1]->Merge(in);
  } else {
    in.Fail();
  }
  return in.Finish();
}

// Each bag reads the whole sequel, and passes over the pieces of the others.
void GroupEntry::MergeSequel(const PieceSource& sequel) {
  const std::span<const Aggregate> aggregates = writer_.aggregates();
  for (size_t i = 0; i < parts_.size(); ++i) {
    if (!aggregates[i].has_bag) continue;
    parts_[i]->AllValues()->Attach([=](uint64_t& cursor, std::string& piece) -> Result<bool> {
      while (true) {
        SZL_ASSIGN_OR_RETURN(const bool found, sequel(cursor, piece));
        if (!found) return false;
        SzlDecoder in(piece);
        const uint64_t aggregate = in.GetUint() - 1;
        if (aggregate >= aggregates.size() || !aggregates[aggregate].has_bag) in.Fail();
        if (!in.ok()) return in.Finish();
        if (aggregate != i) continue;
        piece.erase(0, piece.size() - in.rest().size());
        return true;
      }
    });
  }
}

void GroupEntry::Flush(std::string& state) { std::ignore = FlushWhole(state); }

Status GroupEntry::FlushWhole(std::string& state) {
  SzlEncoder out(state);
  out.PutUint(kEveryAggregate);
  for (const auto& part : parts_) SZL_RETURN_IF_ERROR(part->Flush(kKeepPlaces, out));
  return {};
}

Status GroupEntry::FlushInPieces(Origin origin, const PieceWriter& write) {
  const auto is_large = [&](size_t i) {
    return writer_.aggregates()[i].has_bag && parts_[i]->AllValues()->is_large();
  };
  scratch_.clear();
  SzlEncoder out(scratch_);
  out.PutUint(kEveryAggregate);
  for (size_t i = 0; i < parts_.size(); ++i) {
    if (is_large(i)) {
      out.PutUint(0);  // An empty list.
    } else {
      SZL_RETURN_IF_ERROR(parts_[i]->Flush(origin, out));
    }
  }
  SZL_RETURN_IF_ERROR(write(scratch_));

  for (size_t i = 0; i < parts_.size(); ++i) {
    if (!is_large(i)) continue;
    SZL_RETURN_IF_ERROR(parts_[i]->AllValues()->FlushPieces([&](std::string_view list) {
      scratch_.clear();
      out.PutUint(i + 1);
      out.PutEncoded(list);
      return write(scratch_);
    }));
  }
  return {};
}

void GroupEntry::Results(SzlResults& results) {
  AddGroupRow(writer_, results,
              [&](size_t i, SzlEncoder& row) { return parts_[i]->PutResult(row); });
}

void GroupEntry::Clear() {
  for (const auto& part : parts_) part->Clear();
}

size_t GroupEntry::Memory() const {
  size_t bytes = sizeof *this;
  for (const auto& part : parts_) bytes += part->Memory();
  return bytes;
}

std::string_view GroupEntry::LastPlace() const {
  std::string_view last;
  for (const auto& part : parts_) last = std::max(last, part->place());
  return last;
}

size_t GroupEntry::ValueBytes() {
  size_t bytes = 0;
  for (const auto& part : parts_) {
    if (const ValueBag* bag = part->AllValues()) bytes += bag->size_in_bytes();
  }
  return bytes;
}

WriterOrError CreateGroup(const SzlTableType& type) {
  const SzlType& element = type.element.type;
  if (type.kind != "group" || type.parameter || type.weight || type.aggregates.empty() ||
      element.kind != SzlType::Kind::kTuple || element.fields.size() != type.aggregates.size()) {
    return Error("`group` needs an aggregate for each field, as in `of {{n: count of bool}}`");
  }
  std::vector<Aggregate> aggregates;
  for (const SzlField& field : element.fields) {
    const SzlAggregate& written = type.aggregates[aggregates.size()];
    SZL_ASSIGN_OR_RETURN(Aggregate aggregate, MakeAggregate(written, field.type));
    aggregates.push_back(std::move(aggregate));
  }
  return std::make_unique<GroupWriter>(type, std::move(aggregates));
}

}  // namespace szl
