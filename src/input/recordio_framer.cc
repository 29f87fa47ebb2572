#include "codec/recordio.h"
#include "input/framer.h"

namespace szl {
namespace {

class RecordioFramer final : public Framer {
 public:
  explicit RecordioFramer(size_t max_record_size) : max_record_size_(max_record_size) {}

  // Nothing marks the start of a record.
  std::optional<size_t> GuessBoundary(std::string_view /*chunk*/) const override {
    return std::nullopt;
  }

  // A bad size stops it, and is reported when the next chunk cannot complete that record.
  Framed Frame(std::string_view text, Buffer<std::string_view>& records) const override {
    std::string_view rest = text;
    while (true) {
      const auto [prefix_size, record_size] = ReadRecordPrefix(rest);
      if (prefix_size == 0 || record_size > rest.size() - prefix_size) break;
      records.Push({rest.data() + prefix_size, record_size});
      rest.remove_prefix(prefix_size + record_size);
    }
    return {.size = text.size() - rest.size()};
  }

  Result<std::optional<size_t>> Complete(Buffer<char>& partial, std::string_view chunk) override {
    size_t used = 0;
    while (ReadRecordPrefix(View(partial)).size == 0) {
      if (used == chunk.size()) return std::optional<size_t>();
      partial.Push(chunk[used++]);
    }
    const RecordPrefix prefix = ReadRecordPrefix(View(partial));
    if (prefix.record_size > max_record_size_) {
      return Error("its size is given as {} bytes, over the limit of {}; is the file recordio?",
                   prefix.record_size, max_record_size_);
    }
    const size_t missing = prefix.size + prefix.record_size - partial.size();
    partial.Append(chunk.substr(used, missing));
    return used + missing <= chunk.size() ? std::optional(used + missing) : std::nullopt;
  }

  Status CompleteLast(Buffer<char>& partial) override {
    SZL_RETURN_IF_ERROR(Complete(partial, {}).status());
    const RecordPrefix prefix = ReadRecordPrefix(View(partial));
    if (prefix.size == 0) return Error("the file ends inside the record's size");
    return Error("the file ends after {} of the record's {} bytes", partial.size() - prefix.size,
                 prefix.record_size);
  }

  std::optional<std::string_view> Unwrap(std::string_view completed) const override {
    return completed.substr(ReadRecordPrefix(completed).size);
  }

  std::string_view ExplainLength(std::string_view /*partial*/) const override { return ""; }

 private:
  const size_t max_record_size_;
};

}  // namespace

std::unique_ptr<Framer> NewRecordioFramer(size_t max_record_size) {
  return std::make_unique<RecordioFramer>(max_record_size);
}

}  // namespace szl
