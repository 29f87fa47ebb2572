// Base64, zlib and gzip.
#define ZLIB_CONST
#include <absl/strings/escaping.h>
#include <zlib.h>

#include <algorithm>
#include <memory>
#include <string>
#include <utility>

#include "base/copy_text.h"
#include "intrinsics/groups.h"
#include "runtime/arrays.h"
#include "runtime/fatal.h"

namespace szl {
namespace {

void ToBase64(Context& context, const Value* args, Value& result) {
  const absl::string_view data(args[0].pointer<char>(), args[0].size());
  result = CopyBytes(
      context.heap, args[1].as_bool() ? absl::WebSafeBase64Escape(data) : absl::Base64Escape(data));
}

bool FromBase64(Context& context, const Value* args, Value& result) {
  const absl::string_view text(args[0].pointer<char>(), args[0].size());
  std::string data;
  const bool valid = args[1].as_bool() ? absl::WebSafeBase64Unescape(text, &data)
                                       : absl::Base64Unescape(text, &data);
  if (!valid) return context.Undefined("{text} is not base64", args[0].text());
  result = CopyBytes(context.heap, data);
  return true;
}

// What surrounds deflated data, in the terms of zlib's `windowBits`.
enum Wrapper : int8_t {
  kBare = -MAX_WBITS,
  kZlib = MAX_WBITS,
  kGzip = MAX_WBITS + 16,
  kZlibOrGzip = MAX_WBITS + 32,
};

using StreamGuard = std::unique_ptr<z_stream, int (*)(z_stream*)>;

z_stream StreamOver(const Value& input) {
  return {.next_in = input.pointer<Bytef>(), .avail_in = static_cast<uInt>(input.size())};
}

// Runs deflate or inflate to its end, into a bytes value that doubles as it fills. Returns zlib's
// last status.
int Pump(Heap& heap, z_stream& stream, int (*step)(z_stream*, int), Value& output) {
  output = Value{};
  int status = Z_BUF_ERROR;
  while ((status == Z_OK || status == Z_BUF_ERROR) && stream.avail_out == 0) {
    if (output.size() == kMaxValueSize) ThrowTooLarge(kMaxValueSize + 1);
    const Value larger = NewBytes(heap, std::min(2 * output.size() + 1000, kMaxValueSize));
    CopyText(output.text(), larger.pointer<char>());
    stream.next_out = larger.pointer<Bytef>() + output.size();
    stream.avail_out = larger.size() - output.size();
    heap.Release(std::exchange(output, larger));
    status = step(&stream, Z_FINISH);
  }
  output.extent -= stream.avail_out;
  return status;
}

Value Deflate(Heap& heap, const Value& data, Wrapper wrapper) {
  constexpr int kMemoryLevel = 8;
  z_stream stream = StreamOver(data);
  if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, wrapper, kMemoryLevel,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    throw FatalError{"no memory to compress"};
  }
  const StreamGuard guard(&stream, deflateEnd);
  Value packed;
  Pump(heap, stream, deflate, packed);
  return packed;
}

bool Inflate(Context& context, const Value& packed, Wrapper wrapper, Value& result) {
  z_stream stream = StreamOver(packed);
  if (inflateInit2(&stream, wrapper) != Z_OK) throw FatalError{"no memory to decompress"};
  const StreamGuard guard(&stream, inflateEnd);
  Value data;
  const char* fault = nullptr;
  if (Pump(context.heap, stream, inflate, data) != Z_STREAM_END) {
    fault = stream.msg != nullptr ? stream.msg : "it is cut short";
  } else if (stream.avail_in > 0 && wrapper != kZlibOrGzip) {
    fault = "more follows its end";
  }
  if (fault != nullptr) {
    context.heap.Release(data);
    return context.Undefined("cannot decompress the data: {note}", std::string_view(),
                             std::string_view(fault));
  }
  result = data;
  return true;
}

void ZlibCompress(Context& context, const Value* args, Value& result) {
  result = Deflate(context.heap, args[0], args[1].as_bool() ? kBare : kZlib);
}

bool ZlibUncompress(Context& context, const Value* args, Value& result) {
  result = Value{};
  return args[0].size() == 0 ||
         Inflate(context, args[0], args[1].as_bool() ? kBare : kZlib, result);
}

void Gzip(Context& context, const Value* args, Value& result) {
  result = Deflate(context.heap, args[0], kGzip);
}

bool Gunzip(Context& context, const Value* args, Value& result) {
  return Inflate(context, args[0], kZlibOrGzip, result);
}

}  // namespace

std::vector<Intrinsic> PackingIntrinsics() {
  constexpr Effect kPure = Effect::kPure;
  return {
      {"tobase64", "(data: bytes, websafe: bool): bytes",
       "The data in base64. The web-safe alphabet has - and _ for + and /, and no padding.", kPure,
       Always<ToBase64>},
      {"frombase64", "(text: bytes, websafe: bool): bytes",
       "Reverses tobase64. White space is skipped and padding is optional. Undefined for anything "
       "else.",
       kPure, Always<FromBase64>},
      {"zlibcompress", "(data: bytes, bare: bool): bytes",
       "The data deflated, with zlib's header and checksum unless bare.", kPure,
       Always<ZlibCompress>},
      {"zlibuncompress", "(packed: bytes, bare: bool, buffer_size?: int): bytes",
       "Reverses zlibcompress. Undefined if the data is damaged or anything follows it. The "
       "buffer size is ignored.",
       kPure, Always<ZlibUncompress>},
      {"gzip", "(data: bytes): bytes", "The data as a gzip file would hold it.", kPure,
       Always<Gzip>},
      {"gunzip", "(packed: bytes): bytes",
       "The contents of one gzip member or zlib stream; what follows it is ignored. Undefined if "
       "it is damaged.",
       kPure, Always<Gunzip>},
  };
}

}  // namespace szl
