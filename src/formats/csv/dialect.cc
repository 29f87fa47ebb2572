#include "formats/csv/dialect.h"

#include <absl/strings/str_replace.h>

#include "codec/csv_quotes.h"

namespace szl {
namespace {

class DialectDecoder final : public Stream {
 public:
  DialectDecoder(std::unique_ptr<PeekableStream> source, char delimiter,
                 const FormatOptions& options)
      : source_(std::move(source)),
        delimiter_(delimiter),
        quote_(options.quote),
        escape_(options.escape),
        max_cell_size_(options.max_record_size) {}

  Result<size_t> Read(std::span<char> out) override {
    while (given_ == decoded_.size() && !has_ended_) {
      decoded_.clear();
      given_ = 0;
      SZL_ASSIGN_OR_RETURN(const size_t size, source_->Read(out));
      for (const char c : out.first(size)) Take(c);
      has_ended_ = size == 0;
      if ((has_ended_ && quotes_.is_open()) || written_.size() > max_cell_size_)
        return Error("a quote in this row is never closed");
      if (has_ended_ && std::exchange(is_escaped_, false)) cell_ += escape_.value_or(0);
      if (has_ended_) EndCell();
    }
    const size_t size = decoded_.copy(out.data(), out.size(), given_);
    given_ += size;
    return size;
  }

 private:
  void Take(char c) {
    if (std::exchange(is_escaped_, false)) {
      // Before any other character an escape is text, as in a Windows path.
      if (c != quote_ && c != escape_ && c != delimiter_ && c != '\n') cell_ += escape_.value_or(0);
      cell_ += c;
      return;
    }
    written_ += c;
    if (c == quote_ && quote_ != '\0') {
      TakeQuote(quotes_.Pass(written_.data(), written_.size() - 1));
    } else if (c == escape_) {
      is_escaped_ = true;
    } else if (!quotes_.is_open() && (c == delimiter_ || c == '\n')) {
      if (c == '\n' && !is_quoted_ && cell_.ends_with('\r')) cell_.pop_back();
      EndCell();
      decoded_ += c;
    } else if (!is_quoted_ || quotes_.is_open() || !IsCsvSpace(c)) {
      cell_ += c;
    }
  }

  void TakeQuote(CsvQuotes::Role role) {
    if (role == CsvQuotes::Role::kOpens) {
      cell_.clear();
      is_quoted_ = true;
    } else if (role != CsvQuotes::Role::kCloses) {
      cell_ += quote_;
    }
  }

  void EndCell() {
    if (!is_quoted_ &&
        cell_.find_first_of(std::string{delimiter_, '"', '\n'}) == std::string::npos) {
      decoded_ += cell_;
    } else {
      decoded_ += '"' + absl::StrReplaceAll(cell_, {{"\"", "\"\""}}) + '"';
    }
    cell_.clear();
    written_.clear();
    is_quoted_ = false;
    quotes_ = CsvQuotes(delimiter_);
  }

  const std::unique_ptr<PeekableStream> source_;
  const char delimiter_;
  const char quote_;
  const std::optional<char> escape_;
  const size_t max_cell_size_;

  CsvQuotes quotes_{delimiter_};
  bool is_quoted_ = false;
  bool is_escaped_ = false;
  bool has_ended_ = false;
  std::string written_;  // The cell so far as it is written, less the characters that are escaped.
  std::string cell_;
  std::string decoded_;
  size_t given_ = 0;
};

}  // namespace

std::unique_ptr<Stream> DecodeCsvDialect(std::unique_ptr<PeekableStream> source, char delimiter,
                                         const FormatOptions& options) {
  return std::make_unique<DialectDecoder>(std::move(source), delimiter, options);
}

}  // namespace szl
