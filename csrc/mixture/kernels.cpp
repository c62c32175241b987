// Compiled once per instruction set, under the same rules as cpu/kernels.cpp.

#include <math.h>
#include <string.h>

#if defined(__AVX2__)
#include <immintrin.h>
#endif

#include "estimate.h"

namespace octis_atm::mixture {
namespace {

#include "../cpu/integers.h"
#include "../cpu/simd.h"
#include "sharing.h"

// exp(digamma(x)), by its asymptotic series at x + 3 and the recurrence back to x.
ALWAYS_INLINE Vec exp_digamma(Vec x) {
  const Vec y = x + 2.5f, inverse = 1 / y;
  const Vec series = y + inverse * (1.0f / 24 - inverse * inverse * (37.0f / 5760));
  const Vec recurrence = 1 / x + 1 / (x + 1) + 1 / (x + 2);
  return series * exp_nonpositive(maximum(-recurrence, splat(-30)));
}

// Two sums over the words: the log of how much better a word is predicted by the document's other
// words than by the prior alone, and its log lift under the document's proportions.
template <class Sharing>
void find_gains(const Sharing& sharing, const Estimate& job, int64_t row, const float* weights, float prior_total) {
  const int64_t first = job.counts.indptr[row], last = job.counts.indptr[row + 1];
  const float *tokens = job.tokens + row * job.counts.width, *values = job.counts.values;
  double length = 0, predicted_gain = 0, own_gain = 0;
  for (int64_t entry = first; entry < last; ++entry) length += values[entry];
  for (int64_t begin = first; begin < last; begin += kLanes) {
    const int count = smaller(kLanes, last - begin);
    float scales[kLanes], by[3][kLanes] = {};  // all the words, the others, and the prior
    sharing.find_scales(weights, begin, begin + count, scales);
    for (int i = 0; i < count; ++i) {
      const float* lift = sharing.table(begin + i);
      Vec products[4] = {};
      for (int64_t at = 0; at < sharing.vectors() * kLanes; at += kLanes) {
        const Vec word = load(lift + at), all = load(tokens + at);
        products[0] += all * word;
        products[1] += maximum(all - scales[i] * (load(weights + at) * word), Vec{}) * word;
        products[2] += load(job.prior + at) * word;
      }
      const Quad sums = sum_lanes(products);
      UNROLL for (int kind = 0; kind < 3; ++kind) by[kind][i] = sums[kind];
    }
    const Vec value = load(values + begin, count), others = float(length) - value;
    const Vec ratio = (1 + load(by[1]) / (load(by[2]) + kTiny)) * prior_total / (others + prior_total);
    predicted_gain += sum_lanes(others > 0 ? value * log_positive(ratio) : Vec{});
    own_gain += sum_lanes(value * log_positive(load(by[0]) / (float(length) + kTiny) + kTiny));
  }
  job.gains[2 * row] = predicted_gain;
  job.gains[2 * row + 1] = own_gain;
}

// A step waits for the one before, so short documents take turns to keep the core busy.
int64_t end_of_group(const Entries& counts, int64_t first, int64_t last) {
  constexpr int64_t kMostEntries = 96;
  int64_t end = first + 1;
  while (end < smaller(last, first + kGroup) && counts.indptr[end + 1] - counts.indptr[first] <= kMostEntries) ++end;
  return end;
}

void estimate(const Estimate& job, int64_t first, int64_t last, float* scratch) {
  const int64_t width = job.counts.width;
  float prior_total = 0;
  for (int64_t topic = 0; topic < width; ++topic) prior_total += job.prior[topic];

  with_sharing(job.counts, [&](const auto& sharing) {
    const int64_t used = sharing.vectors() * kLanes;
    for (int64_t begin = first, end; begin < last; begin = end) {
      end = end_of_group(job.counts, begin, last);
      float* const tokens = job.tokens + begin * width;
      float* const weights = job.weights ? job.weights + begin * width : scratch;
      const auto each_vector_of_group = [&](const auto& body) {
        for (int64_t row = 0; row < (end - begin) * width; row += width) {
          for (int64_t topic = 0; topic < used; topic += kLanes) body(row + topic, topic);
        }
      };
      for (int step = 0; step < job.steps; ++step) {
        each_vector_of_group([&](int64_t at, int64_t topic) {
          store(weights + at, exp_digamma(load(tokens + at) + load(job.prior + topic) + 1e-6f));
        });
        for (int64_t row = 0; row < end - begin; ++row) {
          sharing.share(begin + row, weights + row * width, step == 0, tokens + row * width);
        }
        each_vector_of_group([&](int64_t at, int64_t) { store(tokens + at, load(tokens + at) * load(weights + at)); });
      }
      for (int64_t row = begin; job.gains && row < end; ++row) {
        find_gains(sharing, job, row, weights + (row - begin) * width, prior_total);
      }
    }
  });
}

void gather(const Gather& job, int64_t first, int64_t last) {
  const int64_t width = job.counts.width;
  with_sharing(job.counts, [&](const auto& sharing) {
    for (int64_t word = first; word < last; ++word) {
      sharing.share(word, job.lifts + word * width, true, job.word_tokens + word * width);
    }
  });
}

void maximize(const Maximize& job, float* scratch) {
  const int64_t width = job.width;
  float *const pulled = scratch, *const scales = scratch + width, *const present = scratch + 2 * width;
  float *const totals = scratch + 3 * width, *const partial = scratch + 5 * width;  // of the counts, then the anchors
  const auto add = [](float* target, Vec value) { store(target, load(target) + value); };

  // In blocks of words, since one long sum in float32 would lose the rare ones.
  constexpr int64_t kBlock = 256;
  double smoothing = 0;
  memset(totals, 0, 2 * width * sizeof(float));
  for (int64_t first = 0; first < job.words; first += kBlock) {
    memset(partial, 0, 2 * width * sizeof(float));
    for (int64_t word = first; word < smaller(job.words, first + kBlock); ++word) {
      smoothing += job.smoothing * job.frequencies[word];
      for (int64_t topic = 0, at = word * width; topic < job.topics; topic += kLanes, at += kLanes) {
        const Vec own = load(job.word_tokens + at) * maximum(load(job.lifts + at) - job.background, Vec{});
        store(job.word_tokens + at, own);
        add(partial + topic, own);
        add(partial + width + topic, load(job.anchors + at));
      }
    }
    for (int64_t at = 0; at < 2 * width; at += kLanes) add(totals + at, load(partial + at));
  }
  for (int64_t topic = 0; topic < width; ++topic) {
    present[topic] = topic < job.topics;
    pulled[topic] = job.pulls[topic] * totals[topic];
    scales[topic] = present[topic] / (totals[topic] + pulled[topic] * totals[width + topic] + smoothing);
  }
  for (int64_t word = 0; word < job.words; ++word) {
    const float frequency = job.frequencies[word], is_seen = frequency > 0;
    const float given = job.smoothing * frequency, rest = is_seen ? (1 - job.background) / frequency : 0;
    for (int64_t topic = 0, at = word * width; topic < job.topics; topic += kLanes, at += kLanes) {
      const Vec count = load(job.word_tokens + at) + load(job.anchors + at) * load(pulled + topic) + given;
      const Vec probability = count * load(scales + topic);
      store(job.word_tokens + at, probability);
      store(job.lifts + at, is_seen * job.background * load(present + topic) + rest * probability);
    }
  }
}

}  // namespace

const Kernels KERNELS = {estimate, gather, maximize};

}  // namespace octis_atm::mixture
