#include "sawzall/encoding.h"

#include "tables/number_encoding.h"
#include "tables/unpacking.h"
#include "tables/verbatim_encoding.h"

namespace sawzall {
namespace {

// Calls `take` with each stretch of a bytes value.
template <class Take>
void ReadBytes(SzlDecoder& in, Take take) {
  std::string_view escaped = in.GetString();
  for (size_t at; (at = escaped.find(szl::kEscape)) != std::string_view::npos;) {
    if (at + 1 == escaped.size() || static_cast<uint8_t>(escaped[at + 1]) > 2) return in.Fail();
    const auto byte = static_cast<char>(escaped[at + 1] - 1);
    take(escaped.substr(0, at));
    take(std::string_view(&byte, 1));
    escaped.remove_prefix(at + 2);
  }
  take(escaped);
}

void SkipMap(SzlDecoder& in, const SzlType& type) {
  std::string_view previous;
  for (bool first = true; in.GetNext(); first = false) {
    const std::string_view key = in.GetEncoded(type.fields[0].type);
    if (!first && key <= previous) in.Fail();
    previous = key;
    in.GetEncoded(type.fields[1].type);
  }
}

void Skip(SzlDecoder& in, const SzlType& type) {
  using enum SzlType::Kind;
  switch (type.kind) {
    case kBool:
      in.GetBool();
      return;
    case kInt:
    case kDuration:
      in.GetInt();
      return;
    case kUint:
    case kTime:
    case kFingerprint:
      in.GetUint();
      return;
    case kFloat:
      in.GetFloat();
      return;
    case kString:
      in.GetString();
      return;
    case kBytes:
      return ReadBytes(in, [](std::string_view) {});
    case kNumber:
      szl::GetNumber(in);
      return;
    case kVerbatim:
      return szl::SkipVerbatim(in);
    case kOptional:
      if (in.GetPresent()) Skip(in, type.plain());
      return;
    case kArray:
      while (in.GetNext()) Skip(in, type.fields[0].type);
      return;
    case kMap:
      return SkipMap(in, type);
    case kTuple:
      for (const SzlField& field : type.fields) Skip(in, field.type);
      return;
  }
}

}  // namespace

void SzlEncoder::PutInt(int64_t value) { szl::PackInt(value).AppendTo(out_); }

void SzlEncoder::PutUint(uint64_t value) { szl::PackUint(value).AppendTo(out_); }

void SzlEncoder::PutFloat(double value) { szl::PackFloat(value).AppendTo(out_); }

void SzlEncoder::PutString(std::string_view text) { out_.append(text).push_back('\0'); }

void SzlEncoder::PutBytes(std::string_view bytes) {
  if (szl::FindByteToEscape(bytes) == bytes.size()) return PutString(bytes);
  const size_t start = out_.size();
  out_.resize(start + 2 * bytes.size() + 1);
  out_.resize(szl::WriteBytes(bytes.data(), bytes.size(), &out_[start]) - out_.data());
}

bool SzlDecoder::GetBool() {
  if (rest_.empty() || static_cast<uint8_t>(rest_[0]) > 1) {
    Fail();
    return false;
  }
  const bool value = rest_[0] != 0;
  rest_.remove_prefix(1);
  return value;
}

int64_t SzlDecoder::GetInt() {
  int64_t value = 0;
  if (szl::TakePackedInt(rest_, value)) return value;
  Fail();
  return 0;
}

uint64_t SzlDecoder::GetUint() {
  uint64_t value = 0;
  if (szl::TakePackedUint(rest_, value)) return value;
  Fail();
  return 0;
}

double SzlDecoder::GetFloat() {
  if (rest_.size() >= sizeof(double)) {
    const uint64_t ordered = __builtin_bswap64(szl::LoadWord<uint64_t>(rest_.data()));
    const double value = szl::OrderedToFloat(ordered);
    rest_.remove_prefix(sizeof(double));
    if (szl::FloatToOrdered(value) == ordered) return value;
  }
  Fail();
  return 0;
}

std::string_view SzlDecoder::GetString() {
  const size_t size = rest_.find('\0');
  if (size == std::string_view::npos) {
    Fail();
    return {};
  }
  const std::string_view text = rest_.substr(0, size);
  rest_.remove_prefix(size + 1);
  return text;
}

std::string SzlDecoder::GetBytes() {
  std::string bytes;
  ReadBytes(*this, [&](std::string_view stretch) { bytes += stretch; });
  if (!ok_) bytes.clear();
  return bytes;
}

std::string_view SzlDecoder::GetEncoded(const SzlType& type) {
  const std::string_view start = rest_;
  Skip(*this, type);
  return ok_ ? start.substr(0, start.size() - rest_.size()) : std::string_view();
}

}  // namespace sawzall
