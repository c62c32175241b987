// Compiled once per instruction set, under the same rules as cpu/kernels.cpp.

#include <math.h>
#include <string.h>

#if defined(__AVX2__)
#include <immintrin.h>
#endif

#include "estimate.h"

namespace octis_atm::mixture {
namespace {

#include "../cpu/simd.h"

constexpr float kTiny = 1e-20f;
constexpr int kRowsAhead = 8;

// exp(digamma(x)), by its asymptotic series at x + 3 and the recurrence back to x.
ALWAYS_INLINE Vec exp_digamma(Vec x) {
  const Vec y = x + 2.5f, inverse = 1 / y;
  const Vec series = y + inverse * (1.0f / 24 - inverse * inverse * (37.0f / 5760));
  const Vec recurrence = 1 / x + 1 / (x + 1) + 1 / (x + 2);
  return series * exp_nonpositive(maximum(-recurrence, splat(-30)));
}

// With the number of vectors in a row known, up to a limit, a document's topics stay in registers.
template <int Known>
struct Document {
  const Estimate& job;
  const int64_t first, last;

  ALWAYS_INLINE int64_t vectors() const { return Known ? Known : job.width / kLanes; }
  ALWAYS_INLINE const float* lifts(int64_t entry) const { return job.lifts + job.words[entry] * job.width; }

  ALWAYS_INLINE float mixed(const Vec* weights, const float* lift) const {
    Vec total{};
    for (int64_t v = 0; v < vectors(); ++v) total += weights[v] * load(lift + v * kLanes);
    return sum_lanes(total) + kTiny;
  }

  ALWAYS_INLINE void prefetch(const float* table, int64_t entry) const {
    if (entry + kRowsAhead >= job.indptr[job.documents]) return;
    const float* row = table + job.words[entry + kRowsAhead] * job.width;
    for (int64_t at = 0; at < vectors() * kLanes; at += kPadding) __builtin_prefetch(row + at);
  }

  // Shares each word among the topics, by their weights times their lifts.
  template <bool kIsFirst>
  ALWAYS_INLINE void step(float* tokens, Vec* weights, Vec* sums) const {
    for (int64_t v = 0; v < vectors(); ++v) {
      weights[v] = exp_digamma(load(tokens + v * kLanes) + load(job.prior + v * kLanes) + 1e-6f);
      sums[v] = Vec{};
    }
    for (int64_t entry = first; entry < last; ++entry) {
      if (kIsFirst) prefetch(job.lifts, entry);
      const float* lift = lifts(entry);
      const Vec scale = splat(job.values[entry] / mixed(weights, lift));
      for (int64_t v = 0; v < vectors(); ++v) sums[v] += scale * load(lift + v * kLanes);
    }
    for (int64_t v = 0; v < vectors(); ++v) store(tokens + v * kLanes, weights[v] * sums[v]);
  }

  ALWAYS_INLINE void add_word_tokens(const Vec* weights) const {
    for (int64_t entry = first; entry < last; ++entry) {
      const Vec scale = splat(job.values[entry] / mixed(weights, lifts(entry)));
      prefetch(job.word_tokens, entry);
      float* row = job.word_tokens + job.words[entry] * job.width;
      for (int64_t v = 0; v < vectors(); ++v) store(row + v * kLanes, load(row + v * kLanes) + scale * weights[v]);
    }
  }

  // Two sums over the words: the log of how much better a word is predicted by the document's other
  // words than by the prior alone, and its log lift under the document's proportions.
  ALWAYS_INLINE void find_gains(const float* tokens, const Vec* weights, float prior_total, float* gains) const {
    double length = 0, predicted_gain = 0, own_gain = 0;
    for (int64_t entry = first; entry < last; ++entry) length += job.values[entry];
    for (int64_t entry = first; entry < last; ++entry) {
      const float *lift = lifts(entry), value = job.values[entry], others = length - value;
      const Vec scale = splat(value / mixed(weights, lift));
      Vec by_all{}, by_others{}, by_prior{};
      for (int64_t v = 0; v < vectors(); ++v) {
        const Vec word = load(lift + v * kLanes), all = load(tokens + v * kLanes);
        by_all += all * word;
        by_others += maximum(all - scale * weights[v] * word, Vec{}) * word;
        by_prior += load(job.prior + v * kLanes) * word;
      }
      own_gain += value * logf(sum_lanes(by_all) / length + kTiny);
      const float ratio = 1 + sum_lanes(by_others) / (sum_lanes(by_prior) + kTiny);
      if (others > 0) predicted_gain += value * logf(ratio * prior_total / (others + prior_total));
    }
    gains[0] = predicted_gain;
    gains[1] = own_gain;
  }
};

template <int Known>
void estimate(const Estimate& job) {
  Vec registers[Known ? 2 * Known : 1];
  Vec* const weights = Known ? registers : reinterpret_cast<Vec*>(job.scratch);
  Vec* const sums = weights + (Known ? Known : job.width / kLanes);
  float prior_total = 0;
  for (int64_t topic = 0; topic < job.width; ++topic) prior_total += job.prior[topic];

  for (int64_t row = 0; row < job.documents; ++row) {
    const Document<Known> document{job, job.indptr[row], job.indptr[row + 1]};
    float* tokens = job.tokens + row * job.width;
    document.template step<true>(tokens, weights, sums);
    for (int step = 1; step < job.steps; ++step) document.template step<false>(tokens, weights, sums);
    if (job.word_tokens) document.add_word_tokens(weights);
    if (job.gains) document.find_gains(tokens, weights, prior_total, job.gains + 2 * row);
  }
}

template <int Most>
void estimate_by_width(const Estimate& job) {
  if constexpr (Most == 0) {
    estimate<0>(job);
  } else if (job.width == Most * kLanes) {
    estimate<Most>(job);
  } else {
    estimate_by_width<Most - kPadding / kLanes>(job);
  }
}

}  // namespace

void KERNELS(const Estimate& job) { estimate_by_width<kLanes == 16 ? 14 : 8>(job); }

}  // namespace octis_atm::mixture
