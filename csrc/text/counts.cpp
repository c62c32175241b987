// Recoded documents as a CSR count matrix, as its column totals alone, or as tokens.

#include <pybind11/stl.h>

#include <bit>
#include <utility>

#include "recoder.h"

namespace octis_atm {
namespace {

// A set of columns that gives them back in order. Two levels of bits do that several times faster than a sort.
class ColumnSet {
 public:
  explicit ColumnSet(size_t width) : columns_(width / 64 + 1), blocks_(width / 4096 + 1) {}

  void insert(uint32_t column) {
    columns_[column / 64] |= uint64_t{1} << column % 64;
    blocks_[column / 4096] |= uint64_t{1} << column / 64 % 64;
  }

  template <class Visit>
  void drain(Visit visit) {
    for (size_t group = 0; group < blocks_.size(); ++group) {
      drain_bits(blocks_[group], group, [&](size_t block) { drain_bits(columns_[block], block, visit); });
    }
  }

 private:
  std::vector<uint64_t> columns_, blocks_;

  template <class Visit>
  static void drain_bits(uint64_t& stored, size_t place, Visit visit) {
    for (uint64_t bits = std::exchange(stored, 0); bits; bits &= bits - 1) visit(64 * place + std::countr_zero(bits));
  }
};

// (indptr, indices, counts), each row's indices in order.
py::tuple counts(const Recoder& recoder, Array<int32_t> ids, Array<int64_t> offsets) {
  std::vector<int64_t> indptr{0}, tally(recoder.width());
  std::vector<int32_t> indices;
  std::vector<float> values;
  // Address space only: pages that are never written cost nothing, and growing would copy.
  indices.reserve(ids.size());
  values.reserve(ids.size());
  ColumnSet present(recoder.width());
  recoder.for_each_document(ids, offsets, [&](std::span<const int32_t> columns) {
    for (int32_t column : columns) {
      ++tally[column];
      present.insert(column);
    }
    present.drain([&](size_t column) {
      indices.push_back(column);
      values.push_back(std::exchange(tally[column], 0));
    });
    indptr.push_back(indices.size());
  });
  return py::make_tuple(to_array(std::move(indptr)), to_array(std::move(indices)), to_array(std::move(values)));
}

// For each column, its tokens and the documents that hold it.
py::tuple frequencies(const Recoder& recoder, Array<int32_t> ids, Array<int64_t> offsets) {
  struct Tally {
    int64_t total = 0, holders = 0, last_holder = -1;
  };
  std::vector<Tally> tallies(recoder.width());
  int64_t document = 0;
  recoder.for_each_document(ids, offsets, [&](std::span<const int32_t> columns) {
    const int64_t current = document++;
    for (int32_t column : columns) {
      Tally& tally = tallies[column];
      ++tally.total;
      tally.holders += std::exchange(tally.last_holder, current) != current;
    }
  });
  std::vector<int64_t> totals, holders;
  for (const Tally& tally : tallies) {
    totals.push_back(tally.total);
    holders.push_back(tally.holders);
  }
  return py::make_tuple(to_array(std::move(totals)), to_array(std::move(holders)));
}

Array<int64_t> word_totals(Array<int32_t> ids, Array<int64_t> offsets, int32_t num_words) {
  check_tokens(ids, offsets, num_words);
  std::vector<int64_t> totals(num_words);
  for (int32_t id : std::span(ids.data(), ids.size())) ++totals[id];
  return to_array(std::move(totals));
}

// (ids, offsets)
py::tuple tokens(const Recoder& recoder, Array<int32_t> ids, Array<int64_t> offsets) {
  std::vector<int32_t> recoded;
  std::vector<int64_t> ends{0};
  recoded.reserve(ids.size());
  recoder.for_each_document(ids, offsets, [&](std::span<const int32_t> columns) {
    recoded.insert(recoded.end(), columns.begin(), columns.end());
    ends.push_back(recoded.size());
  });
  return py::make_tuple(to_array(std::move(recoded)), to_array(std::move(ends)));
}

}  // namespace

void bind_counts(py::module_& module) {
  module.def("word_totals", word_totals);
  py::class_<Recoder>(module, "Recoder")
      .def(py::init<Array<int32_t>, int32_t, const std::vector<PhraseRow>&, bool>(), py::arg("numbers"),
           py::arg("width"), py::arg("phrases") = std::vector<PhraseRow>(), py::arg("overlapping") = false)
      .def("counts", counts)
      .def("frequencies", frequencies)
      .def("tokens", tokens);
}

}  // namespace octis_atm
