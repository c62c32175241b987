// A document's word numbers to a vocabulary's columns, with its phrases joined.
#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <tuple>

#include "arrays.h"

namespace octis_atm {

// (its words, its own number, those of its words that stand for it in a document that has it)
using PhraseRow = std::tuple<std::vector<int32_t>, int32_t, std::vector<int32_t>>;

// Word w becomes numbers[w]. Numbers from 0 up to `width` are columns. Larger ones count only as part of
// a phrase, and negative ones not at all. Where two phrases overlap, the one listed first wins, unless
// `overlapping` asks for every phrase and every word, as in a bag of n-grams.
class Recoder {
 public:
  Recoder(Array<int32_t> numbers, int32_t width, const std::vector<PhraseRow>& phrases, bool overlapping)
      : numbers_(numbers.data(), numbers.data() + numbers.size()), width_(width), overlapping_(overlapping) {
    if (width < 0) throw std::invalid_argument("the width is out of range");
    int32_t largest = width;
    for (int32_t number : numbers_) largest = std::max(largest, number);
    for (const auto& [words, number, short_forms] : phrases) {
      if (words.size() < 2 || std::ranges::min(words) < 0 || !std::ranges::all_of(short_forms, [&](int32_t word) {
            return std::ranges::find(words, word) != words.end();
          })) {
        throw std::invalid_argument("a phrase's words are out of range");
      }
      largest = std::max(largest, std::ranges::max(words));
      openings_[opening(words[0], words[1])] = true;
      phrases_.push_back({words, short_forms, number, phrases_.size()});
    }
    std::ranges::stable_sort(phrases_, {}, &Phrase::words);
    starts_.assign(size_t{2} + largest, 0);
    for (const Phrase& phrase : phrases_) ++starts_[size_t{1} + phrase.words[0]];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  }

  int32_t width() const { return width_; }

  // Calls `visit` with each document's columns, in order.
  template <class Visit>
  void for_each_document(const Array<int32_t>& ids, const Array<int64_t>& offsets, Visit visit) const {
    check_tokens(ids, offsets, numbers_.size());
    std::vector<int32_t> words, joined, stands_for(starts_.size(), -1);
    std::vector<const Phrase*> found;
    for (const int64_t *bound = offsets.data(), *last = bound + offsets.size() - 1; bound < last; ++bound) {
      words.resize(bound[1] - bound[0]);
      const int32_t* document = ids.data() + bound[0];
      for (size_t at = 0; at < words.size(); ++at) words[at] = numbers_[document[at]];
      if (!phrases_.empty()) {
        join(words, joined, found);
        expand_short_forms(found, joined, stands_for);
        words.swap(joined);
      }
      size_t kept = 0;
      const uint32_t width = width_;
      for (int32_t word : words) {
        words[kept] = word;
        kept += static_cast<uint32_t>(word) < width;
      }
      visit(std::span<const int32_t>(words.data(), kept));
      if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    }
  }

 private:
  struct Phrase {
    std::vector<int32_t> words, short_forms;
    int32_t number;
    size_t rank;
  };
  using Words = std::span<const int32_t>;

  std::vector<int32_t> numbers_;
  int32_t width_;
  bool overlapping_;
  std::vector<Phrase> phrases_;   // in the order of their words
  std::vector<uint32_t> starts_;  // where those that begin with each word start
  // Whether any phrase may open with a pair of words. It spares most tokens a search.
  std::vector<uint8_t> openings_ = std::vector<uint8_t>(1 << 16);

  static uint16_t opening(uint32_t first, uint32_t second) { return (first * 0x9E3779B1 + second * 0x85EBCA6B) >> 16; }

  // Calls `visit` with each phrase that `rest` begins with, the shortest first.
  template <class Visit>
  void for_each_match(Words rest, Visit visit) const {
    if (rest.size() < 2 || rest[0] < 0) return;
    const Phrase *phrase = phrases_.data() + starts_[rest[0]], *end = phrases_.data() + starts_[size_t{1} + rest[0]];
    phrase = std::partition_point(phrase, end, [&](const Phrase& other) { return other.words[1] < rest[1]; });
    for (; phrase < end && phrase->words[1] == rest[1]; ++phrase) {
      if (std::ranges::equal(phrase->words, rest.first(std::min(rest.size(), phrase->words.size())))) visit(*phrase);
    }
  }

  const Phrase* longest_match(Words rest) const {
    const Phrase* longest = nullptr;
    for_each_match(rest, [&](const Phrase& phrase) { longest = &phrase; });
    return longest;
  }

  // In "high interest rate", "high interest" gives way to "interest rate".
  bool gives_way(const Phrase& phrase, Words rest) const {
    const Phrase* next = longest_match(rest.subspan(phrase.words.size() - 1));
    return next && next->rank < phrase.rank;
  }

  void join(Words words, std::vector<int32_t>& joined, std::vector<const Phrase*>& found) const {
    joined.clear();
    found.clear();
    size_t copied = 0;
    for (size_t at = 0; at + 1 < words.size(); ++at) {
      if (!openings_[opening(words[at], words[at + 1])]) continue;
      const Words rest = words.subspan(at);
      joined.insert(joined.end(), words.begin() + copied, rest.begin());
      copied = at;
      if (overlapping_) {
        for_each_match(rest, [&](const Phrase& phrase) { joined.push_back(phrase.number); });
      } else if (const Phrase* phrase = longest_match(rest); phrase && !gives_way(*phrase, rest)) {
        joined.push_back(phrase->number);
        found.push_back(phrase);
        copied += phrase->words.size();
        at = copied - 1;
      }
    }
    joined.insert(joined.end(), words.begin() + copied, words.end());
  }

  // `stands_for` is -1 for every word, before and after.
  static void expand_short_forms(const std::vector<const Phrase*>& found, std::vector<int32_t>& words,
                                 std::vector<int32_t>& stands_for) {
    if (found.empty()) return;
    for (const Phrase* phrase : found) {
      for (int32_t word : phrase->short_forms) {
        if (stands_for[word] < 0) stands_for[word] = phrase->number;
      }
    }
    for (int32_t& word : words) {
      const int32_t phrase = stands_for[std::min<size_t>(word, stands_for.size() - 1)];  // the last is no word's
      if (phrase >= 0) word = phrase;
    }
    for (const Phrase* phrase : found) {
      for (int32_t word : phrase->short_forms) stands_for[word] = -1;
    }
  }
};

}  // namespace octis_atm
