// The containers of protocol buffers, in which each record follows its size, and whole files.

#include <bit>
#include <cstring>

#include "codec/recordio.h"
#include "formats/format.h"
#include "formats/framing/protobuf_evidence.h"

namespace szl {
namespace {

// What comes before a record.
struct Prefix {
  size_t size = 0;  // 0 if it is not all there.
  uint64_t record_size = 0;
  const char* fault = nullptr;
};

template <class Word>
Word WordAt(const char* bytes) {
  Word word;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

// A layout has a kName, a ReadPrefix, and perhaps a checksum after each record.
struct UncheckedLayout {
  static constexpr size_t kChecksumSize = 0;
  static bool IsIntact(std::string_view /*record*/) { return true; }
};

struct RecordioLayout : UncheckedLayout {
  static constexpr std::string_view kName = "recordio";
  static Prefix ReadPrefix(std::string_view text) {
    const auto [size, record_size] = ReadRecordPrefix(text);
    return {size, record_size};
  }
};

struct Be32Layout : UncheckedLayout {
  static constexpr std::string_view kName = "be32";
  static Prefix ReadPrefix(std::string_view text) {
    if (text.size() < 4) return {};
    return {4, __builtin_bswap32(WordAt<uint32_t>(text.data()))};
  }
};

struct GrpcLayout : UncheckedLayout {
  static constexpr std::string_view kName = "grpc";
  static Prefix ReadPrefix(std::string_view text) {
    if (text.size() < 5) return {};
    if (text[0] == 1)
      return {.fault = "the message is compressed, and the stream does not say how"};
    if (text[0] != 0) return {.fault = "its first byte is neither 0 nor 1; is the file grpc?"};
    return {5, Be32Layout::ReadPrefix(text.substr(1)).record_size};
  }
};

struct TfrecordLayout {
  static constexpr std::string_view kName = "tfrecord";
  static constexpr size_t kChecksumSize = 4;

  // A masked CRC-32C follows the bytes.
  static bool IsIntact(std::string_view bytes) {
    return MaskedCrc(bytes) == WordAt<uint32_t>(bytes.data() + bytes.size());
  }

  static Prefix ReadPrefix(std::string_view text) {
    if (text.size() < 12) return {};
    if (!IsIntact(text.substr(0, 8)))
      return {.fault = "the checksum of its size is wrong; is the file tfrecord?"};
    return {12, WordAt<uint64_t>(text.data())};
  }
};

template <class Layout>
class SizedFramer final : public Framer {
 public:
  explicit SizedFramer(size_t max_record_size) : max_record_size_(max_record_size) {}

  // Nothing marks the start of a record.
  std::optional<size_t> GuessBoundary(std::string_view /*chunk*/) const override {
    return std::nullopt;
  }

  std::optional<size_t> FindBoundary(std::string_view partial,
                                     std::string_view chunk) const override {
    constexpr size_t kLongestPrefix = 12;
    const auto [prefix_size, size, fault] = Layout::ReadPrefix(
        std::string(partial.substr(0, kLongestPrefix)).append(chunk.substr(0, kLongestPrefix)));
    if (prefix_size == 0 || size > max_record_size_) return std::nullopt;
    const size_t rest = prefix_size + size + Layout::kChecksumSize - partial.size();
    return rest <= chunk.size() ? std::optional(rest) : std::nullopt;
  }

  Framed Frame(std::string_view text, uint64_t /*state*/, FollowedBy followed_by,
               Buffer<std::string_view>& records) const override {
    std::string_view rest = text;
    const auto stop = [&](Status error) {
      return Framed{.size = text.size() - rest.size(), .error = std::move(error)};
    };
    while (!rest.empty()) {
      const auto [prefix_size, size, fault] = Layout::ReadPrefix(rest);
      if (fault != nullptr) return stop(Error("{}", fault));
      if (prefix_size != 0 && size > max_record_size_) {
        return stop(Error("its size is given as {} bytes, over the limit of {}; is the file {}?",
                          size, max_record_size_, Layout::kName));
      }
      if (prefix_size == 0 || size + Layout::kChecksumSize > rest.size() - prefix_size) {
        if (followed_by != FollowedBy::kEndOfFile) break;
        if (prefix_size == 0) return stop(Error("the file ends inside the record's size"));
        return stop(Error("the file ends after {} of the record's {} bytes",
                          rest.size() - prefix_size, size + Layout::kChecksumSize));
      }
      const std::string_view record(rest.data() + prefix_size, size);
      if (!Layout::IsIntact(record)) return stop(Error("its checksum is wrong"));
      records.Push(record);
      rest.remove_prefix(prefix_size + size + Layout::kChecksumSize);
    }
    return stop({});
  }

 private:
  const size_t max_record_size_;
};

template <class Layout>
Status OpenSized(OpenFile& file, const FormatOptions& options) {
  file.framer = std::make_unique<SizedFramer<Layout>>(options.max_record_size);
  return {};
}

// The zeros of a fixed-width size would pass for empty records.
Status OpenRecordio(OpenFile& file, const FormatOptions& options) {
  SZL_ASSIGN_OR_RETURN(const std::string_view head, file.stream->Peek(1));
  const auto refuse = [](std::string_view remedy) {
    return Error("the records follow four-byte sizes, not the varints of recordio; {}", remedy);
  };
  if (HasFourByteSizes(head, 0, std::endian::big)) return refuse("give --format=be32");
  if (HasFourByteSizes(head, 1, std::endian::big)) return refuse("give --format=grpc");
  if (HasFourByteSizes(head, 0, std::endian::little) && !LooksLikeRecordio(head)) {
    return refuse("they are little-endian, which szl does not read");
  }
  if (LooksLikeTfrecord(head)) return Error("the file is TFRecord; give --format=tfrecord");
  return OpenSized<RecordioLayout>(file, options);
}

class WholeFileFramer final : public Framer {
 public:
  std::optional<size_t> GuessBoundary(std::string_view /*chunk*/) const override {
    return std::nullopt;
  }

  Framed Frame(std::string_view text, uint64_t /*state*/, FollowedBy followed_by,
               Buffer<std::string_view>& records) const override {
    if (followed_by != FollowedBy::kEndOfFile) return {};
    records.Push(text);
    return {.size = text.size()};
  }
};

Status OpenWholeFile(OpenFile& file, const FormatOptions& /*options*/) {
  file.framer = std::make_unique<WholeFileFramer>();
  return {};
}

constexpr Format BinaryFormat(std::string_view name, std::string_view summary,
                              decltype(Format::open) open, bool starts_arbitrarily = false) {
  return {.name = name,
          .summary = summary,
          .open = open,
          .is_text = false,
          .can_start_at_any_line = false,
          .starts_arbitrarily = starts_arbitrarily};
}

}  // namespace

extern const Format kRecordioFormat =
    BinaryFormat("recordio", "Each record follows its size as a varint", OpenRecordio,
                 /*starts_arbitrarily=*/true);
extern const Format kBe32Format = BinaryFormat(
    "be32", "Each record follows its size in four big-endian bytes", OpenSized<Be32Layout>);
extern const Format kGrpcFormat =
    BinaryFormat("grpc", "gRPC's length-prefixed messages", OpenSized<GrpcLayout>);
extern const Format kTfrecordFormat =
    BinaryFormat("tfrecord", "TensorFlow's records", OpenSized<TfrecordLayout>);
extern const Format kFileFormat = {.name = "file",
                                   .summary = "Each file is one record",
                                   .open = OpenWholeFile,
                                   .is_text = false,
                                   .can_start_at_any_line = false,
                                   .starts_arbitrarily = true,
                                   .is_whole_file = true};

}  // namespace szl
