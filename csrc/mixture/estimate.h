// The E step for a mixture of topics. octis_atm/fitted/mixture.py says what the numbers mean.
#pragma once

#include <stdint.h>

namespace octis_atm::mixture {

// Rows of K numbers are padded with zeros to a multiple of this, so that they are whole vectors.
constexpr int kPadding = 16;

struct Estimate {
  int64_t documents, width;
  const int64_t* indptr;  // (documents + 1,)
  const int32_t* words;
  const float* values;
  const float* lifts;  // (V, width)
  const float* prior;  // (width,)
  int steps;
  float* tokens;  // (documents, width): the start, and then each topic's expected tokens

  // These may be null.
  float* word_tokens;  // (V, width): each word's expected tokens, over its lift, are added
  float* gains;        // (documents, 2)

  float* scratch;  // (2, width)
};

void baseline_kernels(const Estimate&);
void avx2_kernels(const Estimate&);
void avx512_kernels(const Estimate&);

}  // namespace octis_atm::mixture
