// Word numbers to a CSR count matrix, or to its column totals alone.

#include <algorithm>
#include <utility>

#include "arrays.h"

namespace octis_atm {
namespace {

// Word i is counted in column columns[i], or left out where that is negative.
// Returns (indptr, indices, counts), each row's indices in order.
py::tuple count_words(Array<int32_t> ids, Array<int64_t> offsets, Array<int32_t> columns) {
  check_tokens(ids, offsets, columns.size());
  const int32_t *words = ids.data(), *column_of = columns.data();
  const int64_t* bounds = offsets.data();
  const int64_t num_documents = offsets.size() - 1;
  const int64_t width = columns.size() ? 1 + int64_t{*std::max_element(column_of, column_of + columns.size())} : 0;

  std::vector<int64_t> indptr{0}, tally(std::max<int64_t>(width, 0));
  std::vector<int32_t> indices;
  std::vector<float> counts;
  // Address space only: pages that are never written cost nothing, and growing would copy.
  indices.reserve(ids.size());
  counts.reserve(ids.size());
  for (int64_t document = 0; document < num_documents; ++document) {
    for (int64_t at = bounds[document]; at < bounds[document + 1]; ++at) {
      const int32_t column = column_of[words[at]];
      if (column >= 0 && tally[column]++ == 0) indices.push_back(column);
    }
    std::sort(indices.begin() + indptr.back(), indices.end());
    for (size_t at = indptr.back(); at < indices.size(); ++at) {
      counts.push_back(tally[indices[at]]);
      tally[indices[at]] = 0;
    }
    indptr.push_back(indices.size());
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
  }
  return py::make_tuple(to_array(std::move(indptr)), to_array(std::move(indices)), to_array(std::move(counts)));
}

// For each word, its tokens and the documents that hold it.
py::tuple word_frequencies(Array<int32_t> ids, Array<int64_t> offsets, int32_t num_words) {
  check_tokens(ids, offsets, num_words);
  const int32_t* words = ids.data();
  const int64_t* bounds = offsets.data();
  std::vector<int64_t> totals(num_words), holders(num_words), last_holder(num_words, -1);
  for (int64_t document = 0; document + 1 < offsets.size(); ++document) {
    for (int64_t at = bounds[document]; at < bounds[document + 1]; ++at) {
      ++totals[words[at]];
      holders[words[at]] += std::exchange(last_holder[words[at]], document) != document;
    }
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
  }
  return py::make_tuple(to_array(std::move(totals)), to_array(std::move(holders)));
}

}  // namespace

void bind_counts(py::module_& module) {
  module.def("count_words", count_words);
  module.def("word_frequencies", word_frequencies);
}

}  // namespace octis_atm
