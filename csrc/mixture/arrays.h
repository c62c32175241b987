// Checks on the numpy arrays that the module is given.
#pragma once

#include <algorithm>

#include "../text/arrays.h"

namespace octis_atm::mixture {

inline void require(bool condition, const char* message) {
  if (!condition) throw std::invalid_argument(message);
}

// Some rows of a CSR matrix: `indptr` need not start at 0.
inline void check_rows(const Array<int64_t>& indptr, const Array<int32_t>& words, int64_t num_words) {
  const int64_t* bounds = indptr.data();
  const int64_t rows = indptr.size() - 1;
  bool valid = rows >= 0 && bounds[0] >= 0 && bounds[rows] <= words.size();
  for (int64_t row = 0; row < rows; ++row) valid &= bounds[row] <= bounds[row + 1];
  require(valid, "indptr must rise, within the entries");
  const int32_t* word = words.data();
  const uint32_t limit = std::min<int64_t>(num_words, INT32_MAX);
  uint32_t outside = 0;
  for (int64_t at = bounds[0], end = bounds[rows]; at < end; ++at) outside |= static_cast<uint32_t>(word[at]) >= limit;
  require(!outside, "a word is out of range");
}

void bind_copies(py::module_& module);

}  // namespace octis_atm::mixture
