// EM for a mixture of topics. octis_atm/fitted/mixture.py says what the numbers mean.
#pragma once

#include <stdint.h>

namespace octis_atm::mixture {

// Rows of K numbers are padded with zeros to a multiple of this, so that they are whole vectors.
constexpr int kPadding = 16;
// Short documents take their steps together, up to this many.
constexpr int kGroup = 8;

// A sparse matrix, and a table with a row for each of its columns.
struct Entries {
  int64_t rows;
  const int64_t* indptr;  // (rows + 1,)
  const int32_t* columns;
  const float* values;
  const float* table;  // (columns, width)
  int64_t topics, width;
};

// The E step.
struct Estimate {
  Entries counts;      // documents by words, with the words' lifts
  const float* prior;  // (width,)
  int steps;
  float* tokens;  // (documents, width): the start, and then each topic's expected tokens

  // These may be null.
  float* weights;  // (documents, width): what the last step shared the words by
  float* gains;    // (documents, 2)
};

// Each word's expected tokens in each topic, over its lift there.
struct Gather {
  Entries counts;      // words by documents, with the documents' weights
  const float* lifts;  // (V, width)
  float* word_tokens;  // (V, width)
};

// The M step.
struct Maximize {
  int64_t words, topics, width;
  const float *frequencies, *anchors;  // (V,) and (V, width)
  const float* pulls;                  // (width,)
  float background, smoothing;
  float* word_tokens;  // (V, width): Gather's, and then the topics' word distributions
  float* lifts;        // (V, width): the old, and then the new
};

// `scratch` is aligned, and holds kGroup rows.
struct Kernels {
  void (*estimate)(const Estimate&, int64_t first, int64_t last, float* scratch);
  void (*gather)(const Gather&, int64_t first, int64_t last);
  void (*maximize)(const Maximize&, float* scratch);
};

extern const Kernels baseline_kernels, avx2_kernels, avx512_kernels;

}  // namespace octis_atm::mixture
