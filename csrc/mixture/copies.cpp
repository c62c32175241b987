// Groups of nearly equal documents, in time linear in their words, by weighted MinHash.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "arrays.h"

namespace octis_atm::mixture {
namespace {

// Documents that share 60% of their weight meet in at least one band 98 times in 100.
constexpr int kBands = 16, kBandWidth = 3, kHashes = kBands * kBandWidth;
using Signature = std::array<float, kHashes>;

uint64_t scrambled(uint64_t value) {
  value = (value ^ value >> 31) * 0x9E3779B97F4A7C15;
  value = (value ^ value >> 29) * 0xD6E8FEB86659FD93;
  return value ^ value >> 32;
}

// The least of exponential draws falls on each word in proportion to its weight.
Signature draws_of(uint64_t word, float weight) {
  Signature draws;
  for (int hash = 0; hash < kHashes; ++hash) {
    const float uniform = ((scrambled(1 + word * kHashes + hash) >> 41) + 0.5f) / (1 << 23);
    draws[hash] = -std::log(uniform) / (weight * weight + 1e-12f);
  }
  return draws;
}

// For each document, the first one that it is a copy of, or itself. A document is the vector of
// value x word weight, and a copy has more than its least cosine with its original. A document whose
// least cosine is 1 is left alone.
Array<int32_t> originals(Array<int64_t> indptr, Array<int32_t> words, Array<float> values, Array<float> word_weights,
                         Array<float> least_cosines) {
  check_rows(indptr, words, word_weights.size());
  require(values.size() == words.size() && least_cosines.size() + 1 == indptr.size() && indptr.size() <= INT32_MAX,
          "the sizes do not match");
  const int64_t documents = indptr.size() - 1, *bounds = indptr.data();
  const int32_t* word = words.data();
  const float *value = values.data(), *weight = word_weights.data();

  std::vector<Signature> draws(word_weights.size());
  for (size_t at = 0; at < draws.size(); ++at) draws[at] = draws_of(at, weight[at]);
  struct Slot {
    uint32_t key = 0;
    int32_t document = -1;
  };
  const uint64_t slots = std::bit_ceil<uint64_t>(2 * documents + 1);
  std::vector<Slot> tables(kBands * slots);
  std::vector<float> spread(word_weights.size()), norms(documents);
  std::vector<int32_t> original(documents), compared_with(documents, -1);

  for (int32_t row = 0; row < documents; ++row) {
    original[row] = row;
    const float least_cosine = least_cosines.data()[row];
    if (least_cosine >= 1) continue;
    Signature least;
    least.fill(std::numeric_limits<float>::infinity());
    double square = 0;
    for (int64_t at = bounds[row]; at < bounds[row + 1]; ++at) {
      const Signature& own = draws[word[at]];
      for (int hash = 0; hash < kHashes; ++hash) least[hash] = std::min(least[hash], own[hash]);
      spread[word[at]] = value[at] * weight[word[at]] * weight[word[at]];
      square += spread[word[at]] * value[at];
    }
    norms[row] = std::sqrt(square);

    std::vector<std::pair<Slot*, uint32_t>> vacancies;
    for (int band = 0; band < kBands && original[row] == row; ++band) {
      uint64_t hash = 0;
      for (int at = 0; at < kBandWidth; ++at) hash = scrambled(hash + std::bit_cast<uint32_t>(least[band * kBandWidth + at]));
      const uint32_t key = hash >> 32;
      Slot* table = &tables[band * slots];
      while (table[hash % slots].document >= 0 && table[hash % slots].key != key) ++hash;
      Slot& slot = table[hash % slots];
      vacancies.emplace_back(&slot, key);
      if (slot.document < 0 || std::exchange(compared_with[slot.document], row) == row) continue;
      float product = 0;
      for (int64_t at = bounds[slot.document]; at < bounds[slot.document + 1]; ++at) product += spread[word[at]] * value[at];
      if (product > least_cosine * norms[row] * norms[slot.document]) original[row] = slot.document;
    }
    // Only originals are filed, so that a chain of small changes never joins unlike documents.
    if (original[row] == row) {
      for (auto [slot, key] : vacancies) *slot = {key, row};
    }
    for (int64_t at = bounds[row]; at < bounds[row + 1]; ++at) spread[word[at]] = 0;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
  }
  return to_array(std::move(original));
}

}  // namespace

void bind_copies(py::module_& module) { module.def("originals", originals); }

}  // namespace octis_atm::mixture
