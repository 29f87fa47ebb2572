#include "query/saved_guesses.h"

#include <absl/strings/str_split.h>

#include <algorithm>

#include "formats/field_names.h"
#include "runtime/names.h"
#include "sawzall/encoding.h"

namespace szl {
namespace {

// Names and types are written into a program, so those from a file must not hold a statement.
bool IsNameOrType(const std::string& text) {
  const std::vector<std::string> words = absl::StrSplit(text, absl::ByAnyChar(".,: []{}"));
  return std::ranges::all_of(words, IsWord);
}

}  // namespace

QueryRecord SavedGuesses::ToRecord(std::string query) const {
  QueryRecord record = {std::move(query)};
  sawzall::SzlEncoder out(record.guesses);
  for (const std::string* text : {&format, &json_root, &pattern, &log_format}) out.PutBytes(*text);
  out.PutBool(has_header);
  for (const SampledField& field : fields) {
    out.PutNext();
    out.PutBytes(field.name);
    out.PutBytes(field.type);
    if (field.is_unseen) record.unseen += ' ' + field.name;
    if (!field.partition.empty()) record.partitions += field.partition + '/';
  }
  out.PutEnd();
  return record;
}

Result<SavedGuesses> SavedGuesses::Of(const QueryRecord& record) {
  sawzall::SzlDecoder in(record.guesses);
  SavedGuesses guesses = {in.GetBytes(), in.GetBytes(), in.GetBytes(), in.GetBytes(), in.GetBool()};
  const std::vector<std::string> partitions =
      absl::StrSplit(record.partitions, '/', absl::SkipEmpty());
  while (in.GetNext()) {
    SampledField& field = guesses.fields.emplace_back(SampledField{in.GetBytes(), in.GetBytes()});
    field.is_unseen = (record.unseen + ' ').find(' ' + field.name + ' ') != std::string::npos;
    for (const std::string& key : partitions) {
      if (FieldNameFor(key) == field.name) field.partition = key;
    }
    if (field.name.empty() || !IsNameOrType(field.name) || !IsNameOrType(field.type)) in.Fail();
  }
  if (!in.Finish().ok() || (!guesses.format.empty() && !FindFileFormat(guesses.format).ok()))
    return Error("the record of the saved query's fields is damaged");
  return guesses;
}

}  // namespace szl
