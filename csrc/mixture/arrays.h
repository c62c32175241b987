// Checks on the numpy arrays that the module is given.
#pragma once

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
  for (int64_t at = bounds[0]; at < bounds[rows]; ++at) valid &= (0 <= word[at]) & (word[at] < num_words);
  require(valid, "a word is out of range");
}

void bind_copies(py::module_& module);

}  // namespace octis_atm::mixture
