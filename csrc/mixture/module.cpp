// octis_atm._mixture: documents' topics under a mixture, and their near-copies. It needs no torch.

#include <pybind11/stl.h>

#include <optional>

#include "../cpu/instruction_sets.h"
#include "arrays.h"
#include "estimate.h"

namespace octis_atm::mixture {
namespace {

using Optional = std::optional<Array<float>>;

struct alignas(64) Block {
  float values[kPadding];
};

template <void kernel(const Estimate&)>
void estimate(Array<int64_t> indptr, Array<int32_t> words, Array<float> values, Array<float> lifts,
              Array<float> prior, int steps, Array<float> tokens, Optional word_tokens, Optional gains) {
  const int64_t documents = indptr.size() - 1, width = prior.size();
  require(width > 0 && width % kPadding == 0 && lifts.size() % width == 0, "rows must be padded to one width");
  require(values.size() == words.size() && tokens.size() == documents * width, "the sizes do not match");
  require(!gains || gains->size() == 2 * documents, "gains needs two places for each document");
  require(!word_tokens || word_tokens->size() == lifts.size(), "word_tokens needs the shape of lifts");
  std::vector<Block> scratch(2 * width / kPadding);
  const auto writable = [](Optional& array) { return array ? array->mutable_data() : nullptr; };
  const Estimate job{documents, width, indptr.data(), words.data(), values.data(), lifts.data(), prior.data(),
                     steps, tokens.mutable_data(), writable(word_tokens), writable(gains), scratch.data()->values};
  py::gil_scoped_release others_may_run;
  check_rows(indptr, words, lifts.size() / width);
  [[maybe_unused]] cpu::FlushDenormals flush;
  kernel(job);
}

// An array that is written to must not be a converted copy.
template <void kernel(const Estimate&)>
py::cpp_function bound() {
  return py::cpp_function(estimate<kernel>, py::arg("indptr"), py::arg("words"), py::arg("values"), py::arg("lifts"),
                          py::arg("prior"), py::arg("steps"), py::arg("tokens").noconvert(),
                          py::arg("word_tokens").noconvert(), py::arg("gains").noconvert());
}

}  // namespace

PYBIND11_MODULE(_mixture, module) {
  py::dict estimators;
  estimators["baseline"] = bound<baseline_kernels>();
#if defined(__x86_64__)
  if (cpu::has_avx2()) estimators["avx2"] = bound<avx2_kernels>();
  if (cpu::has_avx512()) estimators["avx512"] = bound<avx512_kernels>();
#endif
  module.attr("estimators") = estimators;
  module.attr("PADDING") = kPadding;
  bind_copies(module);
}

}  // namespace octis_atm::mixture
