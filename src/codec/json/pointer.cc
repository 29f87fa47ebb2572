#include "codec/json/pointer.h"

#include <algorithm>
#include <charconv>
#include <memory>
#include <utility>

#include "base/warnings.h"
#include "codec/byte_order_mark.h"

namespace szl {
namespace {

using JsonToken = JsonDocument::Token;

JsonToken FindMember(const JsonDocument& document, JsonToken object, std::string_view wanted) {
  JsonToken found = JsonDocument::kNone;
  std::string buffer;
  document.ForEachMember(object, [&](JsonToken name, JsonToken value) {
    if (document.Scalar(name).Unescaped(buffer) == wanted) found = value;
    return true;
  });
  return found;
}

JsonToken FindElement(const JsonDocument& document, JsonToken array, std::string_view digits) {
  const char* const end = digits.data() + digits.size();
  size_t index = 0;
  const auto [stop, error] = std::from_chars(digits.data(), end, index);
  const bool has_leading_zero = digits.size() > 1 && digits[0] == '0';
  JsonToken found = JsonDocument::kNone;
  if (error != std::errc() || stop != end || has_leading_zero) return found;
  document.ForEachElement(array, [&](JsonToken element) {
    if (index-- == 0) found = element;
    return found == JsonDocument::kNone;
  });
  return found;
}

}  // namespace

std::optional<JsonPointer> JsonPointer::Parse(std::string_view text) {
  if (!text.empty() && !text.starts_with('/')) return std::nullopt;
  JsonPointer pointer;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '/') {
      pointer.steps_.emplace_back();
    } else if (text[i] != '~') {
      pointer.steps_.back() += text[i];
    } else if (const std::string_view code = text.substr(++i, 1); code == "0" || code == "1") {
      pointer.steps_.back() += code == "0" ? '~' : '/';
    } else {
      return std::nullopt;
    }
  }
  return pointer;
}

JsonToken JsonPointer::Find(const JsonDocument& document) const {
  JsonToken value = JsonDocument::kRoot;
  for (const std::string& step : steps_) {
    const JsonKind kind = document.KindOf(value);
    value = kind == JsonKind::kObject  ? FindMember(document, value, step)
            : kind == JsonKind::kArray ? FindElement(document, value, step)
                                       : JsonDocument::kNone;
    if (value == JsonDocument::kNone) break;
  }
  return value;
}

void JsonCache::Create(Context& context) { context.json_cache = std::make_shared<JsonCache>(); }

const JsonDocument* JsonCache::ParseAnother(Context& context, const Value& text) {
  const std::string_view json = WithoutByteOrderMark(text.text());
  const bool is_owned = text.owner != nullptr;
  if (entries_[0].run == context.run) {
    for (Entry& entry : entries_) {
      const bool is_of_copy =
          is_owned && entry.run == context.run && entry.is_copied && entry.copy == json;
      if (!is_of_copy && !entry.IsOfView(context, text)) continue;
      entry.document.MoveTo(json.data());
      latest_ = &entry;
      return &entry.document;
    }
  }
  // The first text of a record is most often the record, so later ones take turns in the other.
  latest_ = &entries_[entries_[0].run == context.run ? 1 : 0];
  Entry& entry = *latest_;
  entry.run = UINT64_MAX;
  const bool may_repeat = latest_ == entries_.data() && context.block.Holds(json.data());
  if (may_repeat ? !shapes_.Parse(json, entry.document, context.cause)
                 : !entry.document.Parse(json, context.cause)) {
    if (serials_ == 0 && !std::exchange(has_failed_, true)) {
      context.notices.Raise("json", warning::kNoJson());
    }
    return nullptr;
  }
  if (serials_ == 0) context.notices.Dismiss("json");
  entry.view = text.text();
  entry.is_copied = is_owned;
  if (is_owned) entry.copy = json;
  // A shape's serial is made odd, so that it differs from those of texts that have none.
  const JsonShape* const shape = entry.document.shape();
  serials_ += 2;
  entry.serial = shape != nullptr ? 2 * shape->serial + 1 : serials_;
  entry.run = context.run;
  return &entry.document;
}

JsonCache::PathId JsonCache::AddPath(const JsonPointer& pointer) {
  uint32_t index = 0;
  for (const std::string& step : pointer.steps()) {
    Path& parent = paths_[index];
    const auto known = std::ranges::find_if(
        parent.children, [&](uint32_t child) { return paths_[child].step == step; });
    if (known != parent.children.end()) {
      index = *known;
      continue;
    }
    const uint32_t child = paths_.size();
    parent.names.AddExact(step, parent.children.size());
    parent.children.push_back(child);
    parent.scratch.emplace_back();
    parent.searched = 0;
    paths_.push_back({.parent = index, .step = step});
    values_.push_back(JsonDocument::kNone);
    index = child;
  }
  return static_cast<PathId>(index);
}

// Finds the values of a path's children.
void JsonCache::Search(uint32_t index) {
  const JsonDocument& document = latest_->document;
  const JsonToken value = Find(static_cast<PathId>(index));
  const JsonKind kind = value == JsonDocument::kNone ? JsonKind::kNull : document.KindOf(value);
  Path& path = paths_[index];
  path.searched = latest_->serial;
  if (kind == JsonKind::kObject) {
    const JsonToken* found = path.names.Find(document, value, path.scratch);
    for (const uint32_t child : path.children) values_[child] = *found++;
    return;
  }
  for (const uint32_t child : path.children) {
    values_[child] = kind == JsonKind::kArray ? FindElement(document, value, paths_[child].step)
                                              : JsonDocument::kNone;
  }
}

}  // namespace szl
