// lowercase() and uppercase(), by Unicode's one-to-one mappings.
#include <utf8proc.h>

#include <array>
#include <cstring>
#include <string>

#include "intrinsics/groups.h"

namespace szl {
namespace {

struct Lower {
  static constexpr uint8_t kFirst = 'A';
  static char32_t Map(char32_t code) { return utf8proc_tolower(static_cast<int32_t>(code)); }
};

struct Upper {
  static constexpr uint8_t kFirst = 'a';
  static char32_t Map(char32_t code) {
    // utf8proc gives sharp s a capital, though Unicode does not.
    return code == 0xDF ? code : utf8proc_toupper(static_cast<int32_t>(code));
  }
};

// Changes the case of the ASCII letters in one Word's worth of ASCII bytes.
template <class Case, class Word>
void ChangeWord(const char* in, char* out) {
  constexpr auto kOnes = static_cast<Word>(0x0101010101010101);
  Word word;
  std::memcpy(&word, in, sizeof word);
  // Adding 128 - c sets the top bit of each byte that is at least c.
  const Word from_first = word + kOnes * (128 - Case::kFirst);
  const Word past_last = word + kOnes * (128 - Case::kFirst - 26);
  word ^= (from_first & ~past_last & kOnes << 7) >> 2;
  std::memcpy(out, &word, sizeof word);
}

// The last word overlaps the one before, so that there is no tail of single bytes.
template <class Case, class Word>
void ChangeWords(std::string_view text, char* out) {
  const size_t last = text.size() - sizeof(Word);
  for (size_t i = 0; i < last; i += sizeof(Word)) ChangeWord<Case, Word>(&text[i], out + i);
  ChangeWord<Case, Word>(&text[last], out + last);
}

template <class Case>
Value ChangeAscii(Heap& heap, std::string_view text) {
  const Value changed = NewString(heap, text.size(), text.size());
  char* out = changed.pointer<char>();
  if (text.size() >= 8) {
    ChangeWords<Case, uint64_t>(text, out);
  } else if (text.size() >= 4) {
    ChangeWords<Case, uint32_t>(text, out);
  } else if (!text.empty()) {
    ChangeWords<Case, uint8_t>(text, out);
  }
  return changed;
}

constexpr size_t kShortText = 2 * sizeof(uint64_t);

// For padded ASCII text of up to kShortText bytes. It has no branch on the size. A byte that is not
// ASCII can only disturb those after it, which are past the text.
template <class Case>
Value ChangeShortAscii(Heap& heap, std::string_view text) {
  Object* const owner = heap.Allocate(Object::Contents::kPlain, text.size(), kShortText);
  for (size_t i = 0; i < kShortText; i += sizeof(uint64_t))
    ChangeWord<Case, uint64_t>(text.data() + i, owner->data() + i);
  return Value::String({owner->data(), text.size()}, text.size(), owner);
}

// The changed form of each character of two bytes, which covers most alphabets that have cases.
struct Encoded {
  std::array<char, 4> bytes;
  uint8_t size;
};
using TwoByteTable = std::array<Encoded, 0x800>;

template <class Case>
TwoByteTable MakeTwoByteTable() {
  TwoByteTable table = {};
  for (char32_t code = 0x80; code < table.size(); ++code) {
    table[code].size = EncodeCharacter(Case::Map(code), table[code].bytes.data());
  }
  return table;
}

template <class Case>
Value ChangeUnicode(Heap& heap, const Value& string, std::string& buffer) {
  static const TwoByteTable kTable = MakeTwoByteTable<Case>();
  const std::string_view text = string.text();
  // A character of two bytes may become one of three; none grows by more.
  buffer.resize(text.size() + text.size() / 2 + sizeof(Encoded::bytes));
  size_t size = 0;
  for (size_t i = 0; i < text.size();) {
    if (static_cast<uint8_t>(text[i]) < 0x80) {
      ChangeWord<Case, uint8_t>(&text[i++], &buffer[size++]);
    } else if (static_cast<uint8_t>(text[i]) < 0xE0) {
      const Encoded& changed = kTable[(text[i] & 0x1F) << 6 | (text[i + 1] & 0x3F)];
      std::memcpy(&buffer[size], changed.bytes.data(), changed.bytes.size());
      size += changed.size;
      i += 2;
    } else {
      size += EncodeCharacter(Case::Map(DecodeCharacter(&text[i])), &buffer[size]);
      i += SequenceLength(text[i]);
    }
  }
  const Value changed = NewString(heap, size, string.characters());
  buffer.copy(changed.pointer<char>(), size);
  return changed;
}

template <class Case>
Routine BindChange(const CallSite& /*site*/) {
  return MakeRoutine(
      [buffer = std::string()](Context& context, const Value* args, Value& result) mutable {
        const std::string_view text = args[0].text();
        if (!args[0].is_ascii()) {
          result = ChangeUnicode<Case>(context.heap, args[0], buffer);
        } else if (text.size() <= kShortText && context.block.Holds(text.data())) {
          result = ChangeShortAscii<Case>(context.heap, text);
        } else {
          result = ChangeAscii<Case>(context.heap, text);
        }
      });
}

}  // namespace

std::vector<Intrinsic> LetterCaseIntrinsics() {
  return {
      {"lowercase", "(s: string): string",
       "s with each letter, of any script, in lower case. Its length does not change.",
       Effect::kPure, BindChange<Lower>},
      {"uppercase", "(s: string): string",
       "s with each letter, of any script, in upper case. Its length does not change.",
       Effect::kPure, BindChange<Upper>},
  };
}

}  // namespace szl
