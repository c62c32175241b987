// Collects documents as word numbers, given out in order of first appearance.
#pragma once

#include <algorithm>
#include <cstring>
#include <string>
#include <string_view>

#include "arrays.h"

namespace octis_atm {

class TokenStream {
 public:
  void add(std::string_view word) {
    const uint64_t head = head_of(word);
    const uint32_t hash = hash_of(word, head);
    size_t at = hash & (slots_.size() - 1);
    for (; slots_[at].id >= 0; at = (at + 1) & (slots_.size() - 1)) {
      const Slot& slot = slots_[at];
      if (slot.hash != hash || slot.head != head) continue;
      if (word.size() <= kHeadLength || spelling(slot.id) == word) return ids_.push_back(slot.id);
    }
    add_new(word, {head, hash, static_cast<int32_t>(num_words())}, at);
  }

  void end_document() {
    offsets_.push_back(ids_.size());
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
  }

  size_t num_documents() const { return offsets_.size() - 1; }

  // (ids, offsets, words)
  py::tuple finish() {
    py::list words(num_words());
    for (size_t id = 0; id < num_words(); ++id) words[id] = py::str(spelling(id));
    return py::make_tuple(to_array(std::move(ids_)), to_array(std::move(offsets_)), words);
  }

 private:
  static constexpr size_t kHeadLength = 8;

  struct Slot {
    uint64_t head = 0;
    uint32_t hash = 0;
    int32_t id = -1;
  };
  // Open addressing: a node-based map's cache misses would be most of the time spent on a token.
  std::vector<Slot> slots_{1024};
  std::string letters_;
  std::vector<size_t> word_ends_{0};
  std::vector<int32_t> ids_;
  std::vector<int64_t> offsets_{0};

  // All the bytes of a short word, which is then recognised without a look at `letters_`.
  static uint64_t head_of(std::string_view word) {
    const size_t size = std::min(word.size(), kHeadLength);
    if (size < 4) return size ? uint8_t(word[0]) << 16 | uint8_t(word[size / 2]) << 8 | uint8_t(word[size - 1]) : 0;
    uint32_t first, last;
    std::memcpy(&first, word.data(), 4);
    std::memcpy(&last, word.data() + size - 4, 4);
    return uint64_t{first} << 32 | last;
  }

  // Words with the same head and different lengths never share a hash, unless both are long.
  static uint32_t hash_of(std::string_view word, uint64_t head) {
    if (word.size() > kHeadLength) return std::hash<std::string_view>{}(word) | 1u << 31;
    return ((head ^ head >> 29) * 0x9E3779B97F4A7C15 >> 34) + word.size();
  }

  size_t num_words() const { return word_ends_.size() - 1; }

  std::string_view spelling(size_t id) const {
    return {letters_.data() + word_ends_[id], word_ends_[id + 1] - word_ends_[id]};
  }

  [[gnu::noinline]] void add_new(std::string_view word, Slot slot, size_t at) {
    if (num_words() == INT32_MAX) throw std::length_error("the text has 2^31 distinct words or more");
    slots_[at] = slot;
    ids_.push_back(slot.id);
    letters_ += word;
    word_ends_.push_back(letters_.size());
    if (2 * num_words() > slots_.size()) grow();
  }

  void grow() {
    std::vector<Slot> larger(2 * slots_.size());
    for (const Slot& slot : slots_) {
      if (slot.id < 0) continue;
      size_t at = slot.hash & (larger.size() - 1);
      while (larger[at].id >= 0) at = (at + 1) & (larger.size() - 1);
      larger[at] = slot;
    }
    slots_ = std::move(larger);
  }
};

}  // namespace octis_atm
