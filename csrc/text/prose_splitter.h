// Running text to its words as they are spelt, with a "." between sentences and a "," at other punctuation.
#pragma once

#include <algorithm>
#include <array>

#include "characters.h"
#include "token_stream.h"

namespace octis_atm {

class ProseSplitter : Characters {
 public:
  ProseSplitter(py::function classify, bool drop_addresses)
      : Characters(std::move(classify)), drop_addresses_(drop_addresses) {}

  void split(std::string_view document, TokenStream& stream) {
    text = document;
    Character gap = Character::kSeparator;  // the strongest punctuation since the last word
    bool has_words = false;
    for (size_t at = 0; at < text.size();) {
      const size_t start = at;
      const Character kind = read(at);
      if (kind < Character::kLetter) {
        gap = std::max(gap, punctuation(kind, start));
        continue;
      }
      const size_t end = at = end_of_initials(start, end_of_word(at, kind));
      if (drop_addresses_ && kind == Character::kLetter) {
        if (is_address(start, end)) {
          at = end_of_address(end);
          gap = std::max(gap, Character::kPause);
          continue;
        }
        at = end_of_extension(end);
      }
      if (has_words && gap != Character::kSeparator) stream.add(gap == Character::kStop ? "." : ",");
      stream.add(text.substr(start, end - start));
      at += byte(at) == ' ';  // the usual gap, without a turn of the loop
      gap = Character::kSeparator;
      has_words = true;
    }
  }

 private:
  static constexpr size_t kLongestHost = 100;
  static constexpr std::array<std::string_view, 13> kExtensions{
      "com", "org", "net", "edu", "gov", "png", "jpg", "jpeg", "gif", "svg", "html", "md", "rst"};

  bool drop_addresses_;

  char byte(size_t at) const { return at < text.size() ? text[at] : '\0'; }
  static bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
  static bool is_letter(char c) { return is_lower(c | 0x20); }
  static bool is_in_host(char c) {
    return is_letter(c) || (c >= '0' && c <= '9') || c == '.' || c == '-' || c == '_' || c == '+';
  }

  // One line break may only be wrapping, but an empty line ends a sentence.
  Character punctuation(Character kind, size_t at) const {
    if (text[at] == '\n' && byte(at + 1 + (byte(at + 1) == '\r')) == '\n') return Character::kStop;
    if (kind == Character::kJoiner) return Character::kPause;
    return kind == Character::kMark ? Character::kSeparator : kind;
  }

  // "U.S." is one word.
  size_t end_of_initials(size_t start, size_t end) {
    if (end != start + 1 || !is_letter(text[start])) return end;
    while (byte(end) == '.' && is_letter(byte(end + 1)) && peek(end + 2) != Character::kLetter) end += 2;
    return end + (end > start + 1 && byte(end) == '.');
  }

  // Whether this word starts a URL, "bit.ly/x", an e-mail address, "@handle" or the "RT" before a handle.
  bool is_address(size_t start, size_t end) const {
    if (start > 0 && text[start - 1] == '@') return true;
    if (byte(end) == ' ') return byte(end + 1) == '@' && is_retweet(text.substr(start, end - start));
    if (starts_url(start, end)) return true;
    size_t last_dot = 0;
    for (const size_t limit = end + kLongestHost; end < limit && is_in_host(byte(end)); ++end) {
      if (text[end] == '.') last_dot = end;
    }
    if (byte(end) == '@') return is_letter(byte(end + 1)) && has_dot_in_host(end + 1);
    return byte(end) == '/' && last_dot && is_lower(text[start]) && end - last_dot > 2 && is_lower(text[last_dot + 1]);
  }

  static bool is_retweet(std::string_view word) { return word == "RT" || word == "rt"; }

  bool has_dot_in_host(size_t at) const {
    for (const size_t limit = at + kLongestHost; at < limit && is_in_host(byte(at)); ++at) {
      if (text[at] == '.' && is_letter(byte(at + 1))) return true;
    }
    return false;
  }

  // Past the ".com" of "Amazon.com" or the ".png" of "logo.png".
  size_t end_of_extension(size_t end) {
    if (byte(end) != '.' || !is_lower(byte(end + 1))) return end;
    const size_t after = end_of_word(end + 1, Character::kLetter);
    const std::string_view extension = text.substr(end + 1, after - end - 1);
    if (std::find(kExtensions.begin(), kExtensions.end(), extension) == kExtensions.end()) return end;
    return byte(after) == '/' ? end_of_address(after) : after;
  }
};

}  // namespace octis_atm
