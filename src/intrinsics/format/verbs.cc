#include "intrinsics/format/verbs.h"

#include <algorithm>
#include <cmath>

#include "codec/value_text.h"
#include "runtime/utf8.h"

namespace szl {
namespace {

// Pads what has been written from `start` on to the verb's width.
void Pad(const Verb& verb, size_t start, std::string& out) {
  if (verb.width == 0) return;
  const size_t characters = CountCharacters(std::string_view(out).substr(start));
  if (characters < verb.width) {
    out.insert(verb.left ? out.size() : start, verb.width - characters, ' ');
  }
}

// A string's precision counts bytes, but never cuts a character.
std::string_view Clip(const Verb& verb, std::string_view text) {
  if (!verb.precision || *verb.precision >= text.size()) return text;
  size_t size = *verb.precision;
  while (IsContinuationByte(text[size])) --size;
  return text.substr(0, size);
}

char32_t ToCharacter(const Value& value) {
  return value.word == 0 || IsStringCharacter(value.as_int()) ? static_cast<char32_t>(value.word)
                                                              : kReplacementCharacter;
}

// The digits of an integer verb, which it writes from the last to the first.
class DigitWriter {
 public:
  DigitWriter(const Verb& verb, unsigned base, std::string& out)
      : group_(!verb.grouped ? SIZE_MAX : (base == 10 ? 3 : 4)),
        separator_(base == 16 ? ':' : ','),
        out_(out) {}

  void Add(char digit) {
    if (in_group_++ == group_) {
      out_ += separator_;
      in_group_ = 1;
    }
    out_ += digit;
  }

 private:
  size_t group_;
  size_t in_group_ = 0;
  char separator_;
  std::string& out_;
};

// The sign or the mark of the base. `leading` is the first digit.
std::string_view IntegerPrefix(const Verb& verb, const Value& value, char leading) {
  const bool marked = verb.alternate && value.word != 0;
  switch (verb.letter) {
    case 'd':
    case 'i':
      return value.as_int() < 0 ? "-" : std::string_view(&verb.plus, verb.plus != '\0' ? 1 : 0);
    case 'o':
      return marked && leading != '0' ? "0" : "";
    case 'x':
      return marked ? "0x" : "";
    case 'X':
      return marked ? "0X" : "";
    default:
      return "";
  }
}

template <unsigned kBase>
void AppendInteger(const Verb& verb, const Value& value, std::string& out) {
  const bool negative = (verb.letter == 'd' || verb.letter == 'i') && value.as_int() < 0;
  const char* alphabet = verb.letter == 'X' ? "0123456789ABCDEF" : "0123456789abcdef";
  const size_t start = out.size();
  DigitWriter digits(verb, kBase, out);
  for (uint64_t rest = negative ? 0 - value.word : value.word; rest != 0; rest /= kBase) {
    digits.Add(alphabet[rest % kBase]);
  }
  while (out.size() - start < verb.precision.value_or(1)) digits.Add('0');

  const std::string_view prefix = IntegerPrefix(verb, value, out.size() > start ? out.back() : '0');
  if (verb.zeros && !verb.left && !verb.precision) {
    while (out.size() - start + prefix.size() < verb.width) digits.Add('0');
  }
  for (auto c = prefix.rbegin(); c != prefix.rend(); ++c) out += *c;
  std::reverse(out.data() + start, out.data() + out.size());
}

void AppendReal(const Verb& verb, double value, std::string& out) {
  const size_t start = out.size();
  if (verb.plus != '\0' && value >= 0) out += verb.plus;
  AppendFloat(value, {verb.letter, static_cast<int>(verb.precision.value_or(6)), verb.alternate},
              out);
  const size_t size = out.size() - start;
  if (verb.zeros && !verb.left && size < verb.width && std::isfinite(value)) {
    out.insert(start + (value < 0 || verb.plus != '\0' ? 1 : 0), verb.width - size, '0');
  }
}

// The verbs that honour a width.
void AppendUnpadded(const Verb& verb, const Value& value, std::string& out) {
  switch (verb.letter) {
    case 's':
      out += Clip(verb, value.text());
      return;
    case 'c':
      if (verb.precision != 0) AppendCharacter(ToCharacter(value), out);
      return;
    case 'd':
    case 'i':
    case 'u':
      return AppendInteger<10>(verb, value, out);
    case 'o':
      return AppendInteger<8>(verb, value, out);
    case 'x':
    case 'X':
      return AppendInteger<16>(verb, value, out);
    default:
      return AppendReal(verb, value.as_float(), out);
  }
}

}  // namespace

void AppendVerb(const Verb& verb, const Value& value, Display& display, std::string& out) {
  const Escapes escapes = verb.alternate ? Escapes::kBeyondLatin1 : Escapes::kControls;
  switch (verb.letter) {
    case 'b':
      out += value.as_bool() ? "true" : "false";
      return;
    case 'k':
      return AppendCharacterLiteral(ToCharacter(value), out, escapes);
    case 'q':
      return AppendStringLiteral(Clip(verb, value.text()), out, escapes);
    case 'p':
      AppendFingerprintLiteral(value.word, out);
      out.pop_back();  // The literal's P.
      return;
    case 't':
      return display.AppendDate(value.word, out);
    default:
      const size_t start = out.size();
      AppendUnpadded(verb, value, out);
      Pad(verb, start, out);
  }
}

}  // namespace szl
