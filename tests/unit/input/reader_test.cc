// The reader against plain, serial splitting, with cuts between chunks everywhere.
#include "input/reader.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <map>
#include <mutex>
#include <random>
#include <thread>

#include "codec/recordio.h"
#include "formats/framing/find_bytes.h"
#include "input/decoders/decoders.h"

namespace szl {
namespace {

using testing::IsSubstring;

class TemporaryFile {
 public:
  explicit TemporaryFile(std::string_view content) : descriptor_(mkstemp(path_.data())) {
    EXPECT_EQ(write(descriptor_, content.data(), content.size()), std::ssize(content));
  }
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile() {
    close(descriptor_);
    unlink(path_.c_str());
  }

  const std::string& path() const { return path_; }

 private:
  std::string path_ = testing::TempDir() + "szl-input-XXXXXX";
  int descriptor_;
};

std::string Filter(const std::string& command, std::string_view content) {
  const TemporaryFile file(content);
  FILE* pipe = popen((command + " " + file.path()).c_str(), "r");
  std::string output;
  for (int c = 0; (c = fgetc(pipe)) != EOF;) output += static_cast<char>(c);
  EXPECT_EQ(pclose(pipe), 0);
  return output;
}

struct Record {
  std::string text;
  uint64_t line = 0;

  bool operator==(const Record&) const = default;
};

struct Outcome {
  std::vector<Record> records;
  std::string errors;
  uint64_t stored_bytes = 0;
  std::vector<std::vector<BlockId>> ids_by_worker;
};

Outcome ReadAll(const std::vector<std::string>& paths, const InputOptions& options,
                size_t workers = 3) {
  Reader reader(paths, options);
  Outcome outcome{.ids_by_worker = std::vector<std::vector<BlockId>>(workers)};
  std::mutex mutex;
  std::map<BlockId, Block> blocks;
  std::vector<std::jthread> threads;
  threads.reserve(workers);
  for (size_t worker = 0; worker < workers; ++worker) {
    threads.emplace_back([&, worker] {
      const auto lookahead = worker == 1 ? Lookahead::kNone : Lookahead::kLaterFiles;
      for (Block block; reader.Next(block, lookahead, worker);) {
        const std::scoped_lock lock(mutex);
        outcome.ids_by_worker[worker].push_back(block.id);
        const BlockId id = block.id;
        blocks[id] = std::exchange(block, {});
      }
    });
  }
  threads.clear();

  BlockId expected;
  for (const auto& [id, block] : blocks) {
    EXPECT_EQ(id, std::exchange(expected, block.successor()));
    for (size_t i = 0; i < block.size(); ++i) {
      outcome.records.push_back({std::string(block.record(i)), block.LineOf(i)});
    }
    outcome.errors += block.error.message();
    outcome.stored_bytes += block.stored_bytes;
  }
  EXPECT_EQ(expected, BlockId{paths.size()});
  return outcome;
}

Outcome ReadText(std::string_view content, const InputOptions& options) {
  return ReadAll({TemporaryFile(content).path()}, options);
}

std::string RandomText(std::mt19937& random, std::string_view alphabet, size_t longest) {
  std::string text(random() % (longest + 1), ' ');
  for (char& c : text) c = alphabet[random() % alphabet.size()];
  return text;
}

struct Sample {
  std::string content;
  std::vector<Record> records;
};

std::string RandomCsvRow(std::mt19937& random) {
  std::string row = "x" + RandomText(random, "ab \"", 4);
  while (random() % 4 != 0) {
    row += random() % 2 == 0 ? ",\"" : ", \"";
    for (const char c : RandomText(random, "a,\n\r\"", 12)) row.append(c == '"' ? 2 : 1, c);
    row += '"';
  }
  return row;
}

Sample RandomSample(std::mt19937& random, std::string_view format) {
  Sample sample;
  if (format == "csv") sample.content = "a,b\n";
  for (size_t count = random() % 60; count != 0; --count) {
    std::string text;
    uint64_t line = sample.records.size() + 1;
    if (format == "recordio") {
      text = RandomText(random, "a\n\x80", random() % 4 == 0 ? 300 : 5);
      AppendRecordio(text, sample.content);
    } else {
      if (format == "csv" && random() % 5 == 0) sample.content += " ,\"\",\r\n";
      line = std::ranges::count(sample.content, '\n') + 1;
      text = format == "csv" ? RandomCsvRow(random) : RandomText(random, "ab\"", 90);
      const bool may_go_unended = count == 1 && !text.empty();
      sample.content += text + std::array{"\n", "\r\n", ""}[random() % (may_go_unended ? 3 : 2)];
    }
    sample.records.push_back({text, line});
  }
  return sample;
}

TEST(Reader, FindsTheSameRecordsWhereverChunksAreCut) {
  std::mt19937 random(1);
  for (const std::string_view format : {"lines", "csv", "recordio"}) {
    for (int round = 0; round < 40; ++round) {
      const Sample sample = RandomSample(random, format);
      const std::string stored =
          round % 4 == 0 ? Filter("gzip -c", sample.content) : sample.content;
      for (const size_t block_size : {3, 17, 200, 1 << 16}) {
        const Outcome outcome =
            ReadText(stored, {.format = FindFormat(format), .block_size = block_size});
        ASSERT_EQ(outcome.errors, "");
        ASSERT_EQ(outcome.records, sample.records) << sample.content;
        ASSERT_EQ(outcome.stored_bytes, stored.size());
      }
    }
  }
}

TEST(Reader, FramesEachFormatAlikeWhereverChunksAreCut) {
  struct Case {
    std::string_view format;
    std::string text;
    std::vector<Record> records;
    std::string record_start;
    std::string json_root;
  };
  const Case cases[] = {
      {"lines",
       "intro\n1 a\r\n  b\r\n2 c\n3 d\n  e",
       {{"intro", 1}, {"1 a\n  b", 2}, {"2 c", 4}, {"3 d\n  e", 5}},
       "^\\d"},
      {"json",
       "{\"a\":1}\n{\"b\":\n\"}\\\"\"}{}\n[\n{\"c\":[2]},\n3]\n{\"cut\":\"x\n{}",
       {{R"({"a":1})", 1},
        {"{\"b\":\n\"}\\\"\"}", 2},
        {"{}", 3},
        {R"({"c":[2]})", 5},
        {"3", 6},
        {R"({"cut":"x)", 7},
        {"{}", 8}}},
      {"json",
       "{\"a\":1,\n{\"b\":2}\n{\"c\":\r\n\r\n{}\r\n{\"d\":[\n{}\n]}\n{\"e\":[\n{\"f\":3}\n",
       {{R"({"a":1,)", 1},
        {R"({"b":2})", 2},
        {R"({"c":)", 3},
        {"{}", 5},
        {"{\"d\":[\n{}\n]}", 6},
        {R"({"e":[)", 9},
        {R"({"f":3})", 10}}},
      {"json", "{\"a\":[\n{},\n{}\n{}", {{"{\"a\":[\n{},\n{}", 1}, {"{}", 4}}},
      {"json",
       "{\"r\":[0],\"a\":{\"n\":1,\n\"r\":[1,\n{\"r\":[2]}]}}",
       {{"1", 2}, {R"({"r":[2]})", 3}},
       "",
       "/a/r"},
      {"cri",
       "t stdout P a\nt stderr F x\nt stdout F b\nt stdout P c\n",
       {{"t stderr F x", 2}, {"t stdout F ab", 1}, {"t stdout P c", 4}}},
      {"docker",
       R"({"log":"a\\n","stream":"stdout"})"
       "\n"
       R"({"log":"b\n","stream":"stdout"})",
       {{R"({"log":"a\\nb\n","stream":"stdout"})", 1}}},
      {"w3c", "#Fields: a\n1\n\n#Fields: b\n2\n", {{"1", 2}, {"2", 5}}},
      {"csv",
       "ab\tcd\n\"x\t1\ny\t2\"\nab\tcd\n\"p\nq\"\t3\n",
       {{"\"x\t1", 2}, {"y\t2\"", 3}, {"\"p\nq\"\t3", 5}}},
      {"be32", std::string("\0\0\0\2ab\0\0\0\0", 10), {{"ab", 1}, {"", 2}}},
      {"file", "a\nb", {{"a\nb", 1}}},
  };
  for (const Case& each : cases) {
    for (size_t block_size = 1; block_size <= each.text.size() + 1; ++block_size) {
      InputOptions options = {.format = FindFormat(each.format), .block_size = block_size};
      options.record_start = each.record_start;
      options.json_root = each.json_root;
      const Outcome outcome = ReadText(each.text, options);
      ASSERT_EQ(outcome.errors, "") << each.text << block_size;
      ASSERT_EQ(outcome.records, each.records) << each.text << block_size;
    }
  }
}

TEST(Reader, KeepsTheJsonLineAfterOneThatIsCutAnywhere) {
  const std::string line = R"({"a":[{"b":"x\"y"},{}],"c":{"d":1.5}})";
  for (size_t size = 1; size < line.size(); ++size) {
    const std::string cut = line.substr(0, size);
    EXPECT_EQ(
        ReadText(fmt::format("{0}\n{1}\n{0}\n{1}\n", cut, line), {.format = FindFormat("json")})
            .records,
        (std::vector<Record>{{cut, 1}, {line, 2}, {cut, 3}, {line, 4}}));
  }
}

TEST(Reader, DealsTheSameBlocksInEveryRepeatableRun) {
  std::mt19937 random(2);
  const std::string text = RandomText(random, "abc\n", 4000) + "\n";
  const TemporaryFile plain(text);
  const TemporaryFile packed(Filter("gzip -c", text));
  for (const std::vector<std::string>& paths :
       {std::vector{packed.path()}, std::vector{packed.path(), packed.path()},
        std::vector{packed.path(), plain.path(), packed.path(), packed.path(), plain.path()}}) {
    const InputOptions options{.repeatable_workers = 3, .block_size = 100};
    const Outcome first = ReadAll(paths, options);
    EXPECT_EQ(first.records, ReadAll(paths, {}, 1).records);
    for (const std::vector<BlockId>& ids : first.ids_by_worker) {
      EXPECT_FALSE(ids.empty());
      EXPECT_TRUE(std::ranges::is_sorted(ids));
    }
    for (int run = 0; run < 10; ++run) {
      EXPECT_EQ(ReadAll(paths, options).ids_by_worker, first.ids_by_worker);
    }
  }
}

TEST(Reader, GivesOnlyTheWantedRecordsOfEachFile) {
  const TemporaryFile file("0\n1\n2\n3\n4\n5\n");
  for (const size_t block_size : {1, 5, 100}) {
    const InputOptions options{.begin_record = 2, .end_record = 4, .block_size = block_size};
    EXPECT_EQ(ReadAll({file.path(), file.path()}, options).records,
              (std::vector<Record>{{"2", 3}, {"3", 4}, {"2", 3}, {"3", 4}}));
  }
}

TEST(Reader, RefusesARecordOneByteOverTheLimit) {
  InputOptions options{.block_size = 16};
  options.max_record_size = 100;
  EXPECT_EQ(ReadText("a\n" + std::string(100, 'x') + "\r\nb", options).records.size(), 3);
  for (const std::string& line : {std::string(101, 'x'), std::string(900, 'x') + "\nb\n"}) {
    const Outcome outcome = ReadText("a\n" + line, options);
    EXPECT_EQ(outcome.records.size(), 1);
    EXPECT_PRED_FORMAT2(IsSubstring, ":2: the record is longer", outcome.errors);
  }
}

TEST(Reader, ReportsAFileThatShrinks) {
  for (const size_t block_size : {100, 1 << 20}) {
    const TemporaryFile file(std::string(200'000, '\n'));
    Reader reader({file.path()}, {.block_size = block_size});
    Block block;
    ASSERT_TRUE(reader.Next(block));
    ASSERT_EQ(truncate(file.path().c_str(), 1000), 0);
    while (!block.is_last) ASSERT_TRUE(reader.Next(block));
    EXPECT_PRED_FORMAT2(IsSubstring, "shrank", block.error.message());
  }
}

TEST(Reader, HandsOverWhatAnOpenPipeHasAndCanBeStopped) {
  std::array<int, 2> ends = {};
  ASSERT_EQ(pipe(ends.data()), 0);
  ASSERT_EQ(write(ends[1], "P\nb", 3), 3);
  Reader reader({"/dev/fd/" + std::to_string(ends[0])}, {});
  Block block;
  ASSERT_TRUE(reader.Next(block));
  ASSERT_EQ(block.size(), 1);
  EXPECT_EQ(block.record(0), "P");
  std::jthread stopper([&, id = block.id] { reader.StopAfter(id); });
  EXPECT_FALSE(reader.Next(block));
  close(ends[0]);
  close(ends[1]);
}

// Gives `step` bytes at a time, as a slow pipe might.
class Trickle final : public Stream {
 public:
  Trickle(std::string_view content, size_t step) : rest_(content), step_(step) {}

  Result<size_t> Read(std::span<char> out) override {
    const size_t size = rest_.copy(out.data(), std::min(step_, out.size()));
    rest_.remove_prefix(size);
    return size;
  }

 private:
  std::string_view rest_;
  size_t step_;
};

template <class Decode>
Result<std::string> Drain(Decode decode, std::string_view stored, size_t step) {
  const auto stream =
      decode(std::make_unique<PeekableStream>(std::make_unique<Trickle>(stored, step)));
  std::string text;
  std::array<char, 50> piece = {};
  while (true) {
    SZL_ASSIGN_OR_RETURN(const size_t size, stream->Read(piece));
    if (size == 0) return text;
    text.append(piece.data(), size);
  }
}

TEST(Decoders, ReadEveryMemberInAnyPiecesAndNoticeEveryCut) {
  std::mt19937 random(3);
  const std::string text = RandomText(random, "ab\n", 600) + std::string(900, 'z');
  for (const auto& [command, decode] :
       {std::pair("gzip -c", &DecodeGzip), std::pair("zstd -qc", &DecodeZstd)}) {
    const std::string member = Filter(command, text);
    const std::string stored = member + Filter(command, "") + member;
    for (const size_t step : {1, 2, 7, 9, 64, 4096}) {
      const Result<std::string> decoded = Drain(decode, stored, step);
      ASSERT_TRUE(decoded.ok()) << decoded.status().message() << " by " << step;
      EXPECT_EQ(*decoded, text + text);
    }
    for (size_t size = 1; size < member.size(); ++size) {
      EXPECT_FALSE(Drain(decode, member + member.substr(0, size), 4096).ok()) << command << size;
    }
    std::string damaged = member;
    damaged[damaged.size() / 2] ^= 1;
    EXPECT_FALSE(Drain(decode, damaged, 4096).ok());
    EXPECT_FALSE(Drain(decode, member + "more text", 4096).ok());
  }
}

TEST(Decoders, JoinCharactersThatArriveInPieces) {
  const auto decode = [](auto source) { return *DecodeCharset(std::move(source), "UTF-16BE"); };
  const std::string stored("\0a\xD8\x3D\xDE\x00\0\xE9", 8);
  for (const size_t step : {1, 3, 8}) EXPECT_EQ(*Drain(decode, stored, step), "a😀é");
  EXPECT_FALSE(Drain(decode, stored.substr(0, 5), 1).ok());
}

TEST(FindBytes, AgreesWithAPlainLoopAtAnyDensity) {
  std::mt19937 random(4);
  for (int round = 0; round < 300; ++round) {
    const std::string window =
        RandomText(random, "\n\"\x8A" + std::string(round * round / 100, 'a'), kFindWindow);
    for (const char other : {'\n', '"'}) {
      const std::string padded = window + std::string(kTextPadding, '\n');
      const std::string_view text(padded.data(), window.size());
      std::vector<uint16_t> expected;
      for (size_t at = 0; at < text.size(); ++at) {
        if (text[at] == '\n' || text[at] == other) expected.push_back(at);
      }
      for (const simd::Level level : {simd::Level::kBaseline, simd::kLevel}) {
        FoundOffsets found = {};
        const size_t count = FindBytes(text, '\n', other, found, level);
        ASSERT_EQ(std::vector(found.begin(), found.begin() + count), expected);
      }
    }
  }
}

}  // namespace
}  // namespace szl
