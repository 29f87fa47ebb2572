#include "results/pattern_keys.h"

#include <algorithm>
#include <array>
#include <bit>
#include <optional>

#include "patterns/templates.h"
#include "results/merge/merge.h"
#include "results/storage/rekeyer.h"
#include "tables/packing.h"

namespace szl {
namespace {

// Reads an index of any type that pattern() gives. Nothing if it is absent.
std::optional<std::string_view> GetMask(SzlDecoder& in, const SzlType& type, std::string& scratch) {
  if (type.is_optional() && !in.GetPresent()) return std::nullopt;
  switch (type.plain().kind) {
    case SzlType::Kind::kString:
      return in.GetString();
    case SzlType::Kind::kVerbatim:
      return in.GetVerbatim(scratch);
    default:
      return scratch = in.GetBytes();
  }
}

void PutTemplate(SzlEncoder& out, const SzlType& type, std::string_view text) {
  if (type.is_optional()) out.PutPresent();
  switch (type.plain().kind) {
    case SzlType::Kind::kString:
      return out.PutString(text);
    case SzlType::Kind::kVerbatim:
      return out.PutVerbatim(text);
    default:
      return out.PutBytes(text);
  }
}

Result<patterns::Templates> TemplatesOfIndex(const ResultTable& table, size_t place) {
  const std::vector<SzlField>& indices = table.writer->type().indices;
  return patterns::Templates::Find([&](const auto& visit) {
    std::string scratch;
    return ForEachItem(table, [&](MergedItem& item) {
      SzlDecoder key(item.key());
      for (size_t before = 0; before < place; ++before) key.GetEncoded(indices[before].type);
      if (const auto mask = GetMask(key, indices[place].type, scratch)) visit(*mask);
      return Status();
    });
  });
}

constexpr size_t kOriginSize = sizeof(uint64_t);

// The first bytes of the table's last place, as a number.
Result<uint64_t> LastOrigin(const ResultTable& table) {
  std::string last;
  SZL_RETURN_IF_ERROR(ForEachItem(table, [&](MergedItem& item) {
    if (const std::string_view place = item.LastPlace(); place > last) last = place;
    return Status();
  }));
  last.resize(kOriginSize);
  return __builtin_bswap64(LoadWord<uint64_t>(last.data()));
}

}  // namespace

bool KeepsPlacesForEver(const SzlTabWriter& writer) {
  const GroupWriter* group = GroupWriter::Of(writer);
  return group != nullptr && group->has_places() &&
         std::ranges::any_of(writer.type().indices, &SzlField::is_pattern);
}

// Only the later places grow, so a total that takes in one day after another stays small.
Status PlaceAfter(ResultTable& earlier, ResultTable& later, const ResultOptions& options) {
  if (earlier.runs.empty() || later.runs.empty()) return {};
  if (!earlier.last_origin) {
    SZL_ASSIGN_OR_RETURN(earlier.last_origin, LastOrigin(earlier));
  }
  const auto origin =
      std::bit_cast<std::array<char, kOriginSize>>(__builtin_bswap64(++*earlier.last_origin));
  Rekeyer rekeyer(later, options);
  SZL_RETURN_IF_ERROR(ForEachItem(later, [&](MergedItem& item) {
    return rekeyer.Move(item, item.key(), std::string_view(origin.data(), origin.size()));
  }));
  SZL_ASSIGN_OR_RETURN(later, rekeyer.Finish());
  return {};
}

Result<ResultTable> WithTemplates(const ResultTable& table, const ResultOptions& options) {
  const std::vector<SzlField>& indices = table.writer->type().indices;
  if (std::ranges::none_of(indices, &SzlField::is_pattern)) return table;
  std::vector<std::optional<patterns::Templates>> templates(indices.size());
  for (size_t place = 0; place < indices.size(); ++place) {
    if (!indices[place].is_pattern) continue;
    SZL_ASSIGN_OR_RETURN(templates[place], TemplatesOfIndex(table, place));
  }

  SzlTableType shown = table.writer->type();
  for (SzlField& index : shown.indices) index.is_pattern = false;
  SZL_ASSIGN_OR_RETURN(ResultTable model, StoredTable(table.name, shown.Serialize()));
  model.wraps_totals = table.wraps_totals;
  Rekeyer rekeyer(std::move(model), options);
  std::string key;
  std::string scratch;
  SZL_RETURN_IF_ERROR(ForEachItem(table, [&](MergedItem& item) {
    key.clear();
    SzlDecoder in(item.key());
    SzlEncoder out(key);
    for (size_t place = 0; place < indices.size(); ++place) {
      const SzlType& type = indices[place].type;
      SzlDecoder index(in.GetEncoded(type));
      const std::string_view encoded = index.rest();
      if (const auto mask = templates[place] ? GetMask(index, type, scratch) : std::nullopt) {
        PutTemplate(out, type, templates[place]->Of(*mask));
      } else {
        key += encoded;
      }
    }
    return rekeyer.Move(item, key);
  }));
  return rekeyer.Finish();
}

}  // namespace szl
