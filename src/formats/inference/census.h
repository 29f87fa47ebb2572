#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "codec/json/document.h"
#include "formats/schema.h"

namespace szl {

// Lists the fields of some records, with an example of each.
class FieldCensus {
 public:
  // For the records that `schema.converter` converts; rows of columns are given as JSON. If it
  // `finds_types`, it also finds for each field the narrowest type that suits all its values.
  static Result<std::unique_ptr<FieldCensus>> Of(const Schema& schema,
                                                 const LibraryOptions& library, bool finds_types);

  // Adds the columns of a file's header, which it has even if it has no rows.
  void AddHeader(const InputSource& source);

  // Returns false, with the cause, for a record that does not fit.
  bool AddRecord(Context& context, std::string_view record, const InputSource& source);

  // Sets the fields, in the order in which they were first met, and what follows from them.
  // `decimal_mark` is the value of --decimal, for columns of numbers.
  void Report(Schema& schema, std::optional<DecimalMark> decimal_mark = std::nullopt) const;

 private:
  struct Node {
    // `guess` is where the member is likely to be, since most records are alike.
    Node& Member(std::string_view name, size_t guess);
    SchemaField Field() const;

    SchemaField field;  // Without its members.
    bool is_rare = false;
    DecimalSigns decimal_signs;
    std::vector<std::unique_ptr<Node>> members;
    std::map<std::string, Node*, std::less<>> by_name;
  };

  void AddNames();
  bool AddPieces(Context& context, std::string_view record, const InputSource& source);
  void AddJson(Node& node, JsonDocument::Token value);
  static void AddValue(Node& node, std::string_view text);
  std::string_view TypeOfText(std::string_view text);

  Node root_;
  bool finds_types_ = false;
  bool is_words_ = false;
  bool has_cells_ = false;
  size_t tables_ = 0;
  size_t tables_with_semicolons_ = 0;

  std::unique_ptr<RecordParser> parser_;  // Null for JSON.
  uint64_t names_version_ = 0;
  std::vector<Node*> piece_nodes_;  // Null for a piece that has no name.
  InputSource numbered_;            // For cells that have no header.
  std::string padded_;

  JsonDocument document_;
  TimeZone utc_ = TimeZone::Utc();
};

}  // namespace szl
