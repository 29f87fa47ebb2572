// libFuzzer targets for all that szl parses itself. $SZL_FUZZ_TARGET chooses one.

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <map>
#include <string>
#include <vector>

#include "base/assert.h"
#include "check/front_end.h"
#include "codec/json/shapes.h"
#include "engine/machine.h"
#include "input/infer_schema.h"
#include "input/reader.h"
#include "output/formats.h"
#include "patterns/templates.h"
#include "query/query.h"
#include "results/storage/open_results.h"
#include "runtime/utf8.h"
#include "sawzall/process.h"
#include "sawzall/szl_emitter.h"

namespace szl {
namespace {

using sawzall::CompileOptions;
using sawzall::Executable;

const CompileOptions kSafe = {.restricted = true, .native = CompileOptions::Native::kNever};

struct NoTables final : sawzall::EmitterFactory {
  Result<std::shared_ptr<sawzall::Emitter>> NewEmitter(const sawzall::TableInfo&) override {
    return nullptr;
  }
};

// A program whose record is the fuzzer's data. Its assertions say what must hold of any.
class Script {
 public:
  explicit Script(const char* source)
      : process_(Executable::FromString(source, "fuzz.szl", kSafe), tables_) {
    Require(process_.Initialize());
  }
  void operator()(std::string_view data) { Require(process_.Run(data)); }

 private:
  static void Require(const Status& status) {
    if (!status.ok()) AssertionFailed(status.message().c_str(), __FILE_NAME__, __LINE__);
  }

  NoTables tables_;
  sawzall::Process process_;
};

std::string PathHolding(std::string_view data) {
  static const int file = memfd_create("fuzz", 0);
  SZL_ASSERT(ftruncate(file, 0) == 0 &&
             pwrite(file, data.data(), data.size(), 0) == std::ssize(data));
  return "/proc/self/fd/" + std::to_string(file);
}

// The records, each after its size, and whether reading failed.
std::string ReadAll(const std::string& path, InputOptions options, size_t block_size) {
  options.block_size = block_size;
  Reader reader({path}, options);
  std::string records;
  for (Block block; reader.Next(block);) {
    for (size_t i = 0; i < block.size(); ++i) {
      records += fmt::format("{}:{}", block.record(i).size(), block.record(i));
    }
    if (!block.error.ok()) return "failed";
  }
  return records;
}

// Where blocks end must not matter.
void Frame(std::string_view data, std::string_view format, const FormatOptions& settings = {}) {
  const std::string path = PathHolding(data);
  InputOptions options = {settings};
  options.format = FindFormat(format);
  options.end_record = 10'000;  // A few bytes may unpack to any number.
  options.max_record_size = 1 << 20;
  const std::string whole = ReadAll(path, options, 64 << 10);
  SZL_ASSERT(ReadAll(path, options, 4096) == whole);
  ReadAll(path, options, 16);
}

// The first byte chooses a format. Sampling frames the rest, and parses all fields of each record.
void Logs(std::string_view data) {
  if (data.empty()) return;
  const Format& format = *AllFormats()[static_cast<uint8_t>(data[0]) % AllFormats().size()];
  if (format.open != nullptr) Frame(data.substr(1), format.name);
  const std::string path = PathHolding(data.substr(1));
  InputOptions options = {.format = format.open == nullptr ? &kLinesFormat : &format};
  options.max_record_size = 1 << 20;
  static_cast<void>(InferSchema({&path, 1}, options, {.has_format = format.open != nullptr}));
}

// Before the first line end is a log_format, a record_start or a json_root.
void Layouts(std::string_view data) {
  const std::string setting(data.substr(0, data.find('\n')));
  data.remove_prefix(setting.size());
  if (setting.find('\0') != std::string::npos || !IsPlainAscii(setting)) return;
  for (const auto& [format, settings] :
       {std::pair("lines", FormatOptions{.record_start = setting}),
        std::pair("json", FormatOptions{.json_root = setting}),
        std::pair("csv", FormatOptions{.quote = '\'', .escape = '\\'})}) {
    if (CheckFormatOptions(*FindFormat(format), settings).ok()) Frame(data, format, settings);
  }
  const std::string path = PathHolding(data);
  InputOptions options;
  static_cast<void>(InferSchema({&path, 1}, options, {.library = {.log_format = setting}}));
}

void Queries(std::string_view data) {
  static const Schema schema = {
      .format = FindFormat("json"),
      .converter = FindFormat("json"),
      .fields = {{"n", "int"}, {"type"}, {"a.ms"}, {.name = "time", .sampled_type = "time"}}};
  const LibraryOptions library = {.restricted = true};
  const auto infer_side_file = [](const std::string&) { return Result<Schema>(schema); };
  CheckQuery(std::string(data), {&schema, library, infer_side_file}, {.library = library});
}

void Programs(std::string_view data) {
  // These would read whatever file they name.
  if (data.find("include") != data.npos || data.find("proto \"") != data.npos) return;
  Executable::FromString(std::string(data), "fuzz.szl", kSafe);
}

void Protobuf(std::string_view data) {
  static Script script(R"(
    type Leaf = parsedmessage {id: int @ 1: sint32, name: string @ 2, ratio: float @ 3: float};
    type Tree = parsedmessage {
      flag: bool @ 1, count: uint @ 2: fixed64, raw: bytes @ 3, numbers: array of int @ 4,
      leaf: Leaf @ 5, group: array of {size: int = 7 @ 7} @ 6, children: array of Tree @ 8,
      weights: array of float @ 9, at: time @ 10, key: fingerprint @ 11
    };
    tree := Tree(input);
    if (def(tree)) assert(bytes(Tree(bytes(tree))) == bytes(tree));)");
  script(data);
}

void Json(std::string_view data) {
  static Script script(R"(
    type Event = proto {id: int, size: uint, name: string, ok: bool, at: time, tags: array of string,
                        geo: proto {lat: float}, counts: map[string] of int};
    event := Event(input, "json");
    member := jsonget(input, "/tags/0");
    if (def(event)) {
      text := string(event, "json");
      if (def(text)) assert(def(Event(text, "json")));
    })");
  script(data);
}

void Csv(std::string_view data) {
  static Script script(R"(
    type Row = {name: string, count: int, ratio: float, ok: bool, at: time};
    row := Row(input, "csv");
    columns := splitcsv(input, {1, 3});
    whole := splitcsvline(input);
    third := splitcsvline(input)[2];
    assert(def(third) == (len(whole) > 2));
    for (i := 2; i < min(3, len(whole)); i++) assert(third == whole[i]);)");
  script(data);
  Frame(data, "csv");
}

void Time(std::string_view data) {
  static Script script(R"(
    parts := split(string(input), "|");
    if (def(parts) && len(parts) > 0) {
      at := time(parts[0]);
      zoned := time(parts[0], parts[2]);
      parsed := parsetime(parts[1], parts[0]);
      text := formattime(parts[1], orelse(at, time(uint(fingerprintof(input)))), orelse(parts[2], "UTC"));
      later := string(trunctomonth(addday(at, len(input))));
    })");
  script(data);
}

// Runs the lines of a text as one block, and keeps all that is emitted.
class BlockScript final : private Sink {
 public:
  BlockScript(const char* source, NativeMode mode)
      : program_(CheckProgram({{"fuzz.szl", source}}, {}), {},
                 {.native = mode, .ignore_undefs = true}),
        machine_(program_, [this](size_t, const TableDeclaration& table) -> Sink* {
          return table.name == "out" ? this : static_cast<Sink*>(&ignored_);
        }) {
    SZL_ASSERT(program_.native_status().ok() && machine_.Initialize());
    machine_.context().source = &source_;
  }

  std::string operator()(std::string_view data) {
    const std::string padded = std::string(data) + std::string(kTextPadding, '"');
    const std::string_view text(padded.data(), data.size());
    std::vector<std::string_view> lines;
    for (size_t at = 0; at < text.size(); at += lines.back().size() + 1)
      lines.push_back(text.substr(at, text.find('\n', at) - at));
    SZL_ASSERT(machine_.RunBlock({lines, text}));
    return std::exchange(emitted_, {});
  }

 private:
  struct Ignored final : Sink {
    void Emit(Context&, const Value*) override {}
    bool Discards() const override { return true; }
  };

  void Emit(Context&, const Value* leaves) override { emitted_.append(leaves->text()) += '\n'; }

  Ignored ignored_;
  InputSource source_ = {.id = 1, .columns = {"name", "count", "ratio", "at"}};
  Program program_;
  Machine machine_;
  std::string emitted_;
};

// The kernels of native code, against the routines that define them.
void Kernels(std::string_view data) {
  constexpr const char* kSource = R"(
    out: table collection of string;
    type Row = proto {count: int, name: string, at: time, ratio: float};
    emit out <- string(Row(input, "csv"));
    emit out <- string(Row(input, "tsv"));
    cells := splitcsvline(input);
    emit out <- string(cells[0]) + string(cells[2]);
    emit out <- string(int(split(string(input), ",")[1], 10));
    emit out <- string(float(sawzall(string(input), `[-.0-9]+`)[1]));
    m := matchstrs(`^(\S+) \[([^:]+:\d\d)[^\]]*\] (\d{1,3})`, string(input));
    emit out <- m[1] + m[2] + m[3];
    emit out <- string(match(`(?i)spider|curl`, string(input)));)";
  static BlockScript plain(kSource, NativeMode::kNever);
  static BlockScript fast(kSource, NativeMode::kAlways);
  SZL_ASSERT(fast(data) == plain(data));
}

// Each line is matched against the shapes of those before it, and also parsed in full.
void Shapes(std::string_view data) {
  JsonShapes shapes;
  JsonDocument shaped;
  JsonDocument plain;
  Cause cause;
  while (!data.empty()) {
    const std::string_view line = data.substr(0, data.find('\n'));
    data.remove_prefix(std::min(line.size() + 1, data.size()));
    const std::string padded = std::string(line) + std::string(kTextPadding, '1');
    const bool is_valid = plain.Parse(line, cause);
    SZL_ASSERT(shapes.Parse({padded.data(), line.size()}, shaped, cause) == is_valid);
    if (!is_valid) continue;
    std::string texts[2];
    plain.AppendCompact(JsonDocument::kRoot, texts[0]);
    shaped.AppendCompact(JsonDocument::kRoot, texts[1]);
    SZL_ASSERT(texts[0] == texts[1]);
  }
}

// Each line is a message. Their templates do not depend on their order.
void Patterns(std::string_view data) {
  patterns::Masker masker;
  std::vector<std::string> masks;
  for (size_t at = 0, end = 0; at < data.size(); at = end + 1) {
    end = std::min(data.find('\n', at), data.size());
    const std::string message(data.substr(at, end - at));
    masks.emplace_back(masker.Mask(message));
    SZL_ASSERT(!IsValidUtf8(message) || IsValidUtf8(masks.back()));
  }
  const patterns::MaskSource source = [&](const auto& visit) {
    std::ranges::for_each(masks, visit);
    return Status();
  };
  constexpr size_t kSampleTokens = 200;
  Result<patterns::Templates> forward = patterns::Templates::Find(source, kSampleTokens);
  std::ranges::reverse(masks);
  Result<patterns::Templates> backward = patterns::Templates::Find(source, kSampleTokens);
  for (const std::string& mask : masks) SZL_ASSERT(forward->Of(mask) == backward->Of(mask));
  patterns::TemplateTest(std::string(data)).Fits(data);
}

void Recordio(std::string_view data) { Frame(data, "recordio"); }
void Lines(std::string_view data) { Frame(data, "lines"); }

// Saved results and state lines, which are told apart by their contents.
void StoredResults(std::string_view data) {
  const std::string path = PathHolding(data);
  const Result<Results> results = OpenResults({&path, 1}, {.memory_limit = 100 << 20});
  if (!results.ok()) return;
  const Printer nowhere = {[](std::string_view) { return Status(); }, TimeZone::Utc()};
  for (const ResultTable& table : results->tables)
    static_cast<void>(PrintJson(Rows(table, 1), nowhere));
}

// The states within those, which their checksums would keep the fuzzer from reaching.
void States(std::string_view data) {
  static const Executable program = Executable::FromString(R"(
    a: table sum of {int, float, map[string] of float}; b: table mean of {float, int};
    c: table collection of array of string; d: table set(3) of bytes;
    e: table maximum(3) of string weight float; f: table minimum(2) of int weight string;
    g: table top(2) of string weight {int, float}; h: table unique(2) of int;
    i: table quantile(5) of float; j: table quantile(3) of string; k: table sample(2) of int;
    l: table weightedsample(2) of int weight float; m: table distinctsample(2) of int weight int;
    n: table inversehistogram(2) of int weight int; o: table bootstrapsum(2) of float weight fingerprint;
    p: table min of string; q: table max of int; r: table stats of int;
    s: table group of {n: count of bool, a: sum of number, b: sum of duration, c: sum of float};
    t: table group of {a: mean of number, b: mean of duration};
    u: table group of {a: stddev of float, b: stddev of duration};
    v: table group of {a: min of number, b: max of verbatim, c: last of array of string,
                       d: argmax of {value: string, by: optional float}};
    w: table group of {a: distinct of {verbatim, int}, b: percentile(0, 50, 100) of number};
    x: table group of {a: approx_distinct(2) of int, b: approx_percentile(99.9, 0) of number};)");
  SZL_ASSERT(program.status().ok());
  if (data.empty()) return;
  const auto& table = program.tables()[static_cast<uint8_t>(data[0]) % program.tables().size()];
  const auto writer = SzlTabWriter::CreateSzlTabWriter(table.type);
  const auto entry = (*writer)->CreateEntry();
  if (!entry->Merge(data.substr(1)).ok() || !entry->Merge(data.substr(1)).ok()) return;
  SzlResults rows;
  entry->Results(rows);
  std::string state;
  entry->Flush(state);
}

}  // namespace
}  // namespace szl

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  static const auto target =
      std::map<std::string, void (*)(std::string_view)>{
          {"source", szl::Programs},   {"protobuf", szl::Protobuf},
          {"json", szl::Json},         {"csv", szl::Csv},
          {"time", szl::Time},         {"recordio", szl::Recordio},
          {"lines", szl::Lines},       {"results", szl::StoredResults},
          {"states", szl::States},     {"logs", szl::Logs},
          {"layouts", szl::Layouts},   {"queries", szl::Queries},
          {"kernels", szl::Kernels},   {"shapes", szl::Shapes},
          {"patterns", szl::Patterns},
      }
          .at(std::getenv("SZL_FUZZ_TARGET"));
  target({data, size});
  return 0;
}
