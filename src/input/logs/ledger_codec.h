// A ledger's layout is written once, as a function that hands each field to a LedgerWriter or a
// LedgerReader.
#pragma once

#include <concepts>
#include <string>
#include <type_traits>

#include "sawzall/encoding.h"

namespace szl {

template <class T>
concept LedgerNumber = std::integral<T> || std::is_enum_v<T>;

class LedgerWriter {
 public:
  explicit LedgerWriter(std::string& bytes) : out_(bytes) {}

  void Fields(const auto&... fields) { (Put(fields), ...); }
  void Array(const auto& items, auto visit) {
    for (const auto& item : items) {
      out_.PutNext();
      visit(item);
    }
    out_.PutEnd();
  }

 private:
  void Put(LedgerNumber auto number) { out_.PutUint(static_cast<uint64_t>(number)); }
  void Put(const std::string& text) { out_.PutBytes(text); }

  sawzall::SzlEncoder out_;
};

class LedgerReader {
 public:
  explicit LedgerReader(std::string_view bytes) : in_(bytes) {}

  void Fields(auto&... fields) { (Get(fields), ...); }
  void Array(auto& items, auto visit) {
    while (in_.GetNext()) visit(items.emplace_back());
  }
  // Whether all the bytes were read, and could be.
  bool Finish() const { return in_.Finish().ok(); }

 private:
  template <LedgerNumber Number>
  void Get(Number& number) {
    number = static_cast<Number>(in_.GetUint());
  }
  void Get(std::string& text) { text = in_.GetBytes(); }

  sawzall::SzlDecoder in_;
};

}  // namespace szl
