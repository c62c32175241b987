// UTF-8 text as a sequence of kinds of character. Python says which kind each character is.
#pragma once

#include <bit>
#include <cstring>
#include <string_view>

#include "arrays.h"

namespace octis_atm {

// A word is a run of one kind of letter, with the marks and joiners inside it.
enum class Character : uint8_t {
  kUnknown,
  kSeparator,
  kPause,      // punctuation within a sentence
  kStop,       // the end of a sentence
  kMark,       // belongs to the letter before it
  kJoiner,     // part of a word only between two of its letters
  kLetter,
  kSyllable,   // a kind of its own, so that a change of script ends a word
  kUnspaced,   // scripts without spaces
};

class Characters {
 public:
  explicit Characters(py::function classify) : classify_(std::move(classify)) {}

  std::string_view text;

  // The kind of the character at `at`, which moves past it. Python's UTF-8 is always well formed.
  Character read(size_t& at) {
    if (at >= text.size()) return Character::kSeparator;
    uint32_t code = static_cast<uint8_t>(text[at++]);
    if (code >= 0x80) [[unlikely]] {
      const int following = code >= 0xF0 ? 3 : code >= 0xE0 ? 2 : 1;
      code &= 0x3F >> following;
      for (int i = 0; i < following; ++i) code = code << 6 | (text[at++] & 0x3F);
    }
    if (kinds_[code] == Character::kUnknown) [[unlikely]] learn(code);
    return kinds_[code];
  }

  Character peek(size_t at) { return read(at); }

  size_t end_of_word(size_t end, Character kind) {
    for (size_t at = end;; end = at) {
      if (kind == Character::kLetter) at = end = end_of_ascii_letters(at);
      const Character next = read(at);
      if (next == kind || next == Character::kMark) continue;
      if (next != Character::kJoiner || read(at) != kind) return end;
    }
  }

  size_t end_of_address(size_t at) const {
    while (at < text.size() && text[at] > ' ' && text[at] < 127 && text[at] != '"' && text[at] != '<') ++at;
    return at;
  }

  // Whether the word from `start` to `end` is the "https" or "www" of an address.
  bool starts_url(size_t start, size_t end) const {
    if (end == text.size() || (text[end] != ':' && text[end] != '.')) return false;
    return text.substr(end, 3) == "://" || text.substr(start, end + 1 - start) == "www.";
  }

 private:
  py::function classify_;
  std::vector<Character> kinds_ = std::vector<Character>(0x110000, Character::kUnknown);

  // Past small ASCII letters, eight at a time. Stopping after each would mostly be a wrong guess by the processor.
  size_t end_of_ascii_letters(size_t at) const {
    constexpr uint64_t kEach = 0x0101010101010101;
    for (uint64_t bytes; std::endian::native == std::endian::little && at + 8 <= text.size(); at += 8) {
      std::memcpy(&bytes, text.data() + at, 8);
      // A byte's top bit is set in the first sum if it is at least 'a', and in the second if it is beyond 'z'.
      const uint64_t others = (bytes | ~(bytes + (0x80 - 'a') * kEach) | (bytes + (0x7F - 'z') * kEach)) & 0x80 * kEach;
      if (others) return at + std::countr_zero(others) / 8;
    }
    return at;
  }

  [[gnu::noinline]] void learn(uint32_t code) { kinds_[code] = classify_(code).cast<Character>(); }
};

}  // namespace octis_atm
