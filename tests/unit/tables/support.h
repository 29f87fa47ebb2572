// Short ways to write types, values and tables in these tests.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/assert.h"
#include "tables/public_names.h"

namespace szl {

inline const SzlType kBool{SzlType::Kind::kBool};
inline const SzlType kInt{SzlType::Kind::kInt};
inline const SzlType kUint{SzlType::Kind::kUint};
inline const SzlType kFloat{SzlType::Kind::kFloat};
inline const SzlType kTime{SzlType::Kind::kTime};
inline const SzlType kFingerprint{SzlType::Kind::kFingerprint};
inline const SzlType kString{SzlType::Kind::kString};
inline const SzlType kBytes{SzlType::Kind::kBytes};

inline std::vector<SzlField> Fields(const std::vector<SzlType>& types) {
  std::vector<SzlField> fields;
  for (const SzlType& type : types) fields.push_back({"", type});
  return fields;
}

inline SzlType TupleOf(const std::vector<SzlType>& types) {
  return {SzlType::Kind::kTuple, Fields(types)};
}
inline SzlType ArrayOf(const SzlType& element) {
  return {SzlType::Kind::kArray, Fields({element})};
}
inline SzlType MapOf(const SzlType& key, const SzlType& value) {
  return {SzlType::Kind::kMap, Fields({key, value})};
}

inline SzlTableType Table(const char* kind, std::optional<int64_t> parameter,
                          const SzlType& element, const std::optional<SzlType>& weight = {}) {
  SzlTableType type{kind, parameter, {}, {"", element}};
  if (weight) type.weight = {"", *weight};
  return type;
}

inline SzlTableType Group(const std::vector<std::pair<SzlAggregate, SzlType>>& aggregates) {
  SzlTableType type = Table("group", {}, TupleOf({}));
  for (const auto& [aggregate, input] : aggregates) {
    type.aggregates.push_back(aggregate);
    type.element.type.fields.push_back({aggregate.name, input});
  }
  return type;
}

inline std::unique_ptr<SzlTabWriter> Writer(const SzlTableType& type) {
  auto writer = SzlTabWriter::CreateSzlTabWriter(type);
  SZL_ASSERT(writer.ok());
  return *std::move(writer);
}

template <class T>
std::string Encoded(void (SzlEncoder::*put)(T), T value) {
  std::string bytes;
  (SzlEncoder(bytes).*put)(value);
  return bytes;
}
inline std::string Int(int64_t value) { return Encoded(&SzlEncoder::PutInt, value); }
inline std::string Uint(uint64_t value) { return Encoded(&SzlEncoder::PutUint, value); }
inline std::string Float(double value) { return Encoded(&SzlEncoder::PutFloat, value); }
inline std::string String(std::string_view text) { return Encoded(&SzlEncoder::PutString, text); }
inline std::string Bytes(std::string_view bytes) { return Encoded(&SzlEncoder::PutBytes, bytes); }

using Rows = std::vector<std::string>;

inline Rows RowsOf(const SzlResults& results) {
  Rows rows;
  for (size_t i = 0; i < results.size(); ++i) rows.emplace_back(results[i]);
  return rows;
}

inline Rows RowsOf(SzlTabEntry& entry) {
  SzlResults results;
  entry.Results(results);
  return RowsOf(results);
}

inline std::string StateOf(SzlTabEntry& entry) {
  std::string state;
  entry.Flush(state);
  return state;
}

}  // namespace szl
