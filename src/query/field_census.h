#pragma once

#include <map>
#include <string>
#include <vector>

#include "codec/json/document.h"
#include "formats/record_parser.h"
#include "query/sample.h"

namespace szl {

// Counts the fields of some records, and finds for each the narrowest type that suits all its
// values.
class OldCensus {
 public:
  // For a format whose fields are known before any record is.
  void AddNames(const RecordParser& parser);

  // These return false, with the cause, for a record that does not fit.
  bool AddRecord(Context& context, RecordParser& parser, std::string_view record,
                 const InputSource& source);
  bool AddJson(Context& context, std::string_view record);

  // In the order in which they were first met.
  std::vector<SampledField> Fields() const;

 private:
  // The field for each of the parser's pieces, or "" if it can have none.
  const std::vector<std::string>& PieceNames(const RecordParser& parser);
  SampledField* FindOrAdd(const std::string& name);
  void Add(const std::string& name, std::string_view type, std::string_view example);
  void AddMembers(JsonDocument::Token object, const std::string& prefix);
  std::string TypeOfJson(JsonDocument::Token value);

  std::vector<SampledField> fields_;
  std::map<std::string, size_t> places_;
  std::vector<std::string> piece_names_;
  uint64_t named_version_ = 0;  // The version of the parser's names that they came from.
  JsonDocument document_;
  TimeZone utc_ = TimeZone::Utc();
};

}  // namespace szl
