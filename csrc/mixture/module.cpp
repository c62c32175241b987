// octis_atm._mixture: EM for a mixture of topics, and documents' near-copies. It needs no torch.

#include <pybind11/stl.h>

#include <optional>

#include "arrays.h"
#include "estimate.h"
#include "threads.h"

namespace octis_atm::mixture {
namespace {

using Floats = Array<float>;
using Optional = std::optional<Floats>;

class Scratch {
 public:
  Scratch(int64_t width, int threads) : each_(kGroup * width / kPadding), blocks_(each_ * threads) {}
  float* of(int thread) { return blocks_[each_ * thread].values; }

 private:
  struct alignas(64) Block {
    float values[kPadding];
  };
  int64_t each_;
  std::vector<Block> blocks_;
};

int64_t width_for(int64_t topics) {
  require(topics > 0, "there must be a topic");
  return (topics + kPadding - 1) / kPadding * kPadding;
}

Entries checked(const Array<int64_t>& indptr, const Array<int32_t>& columns, const Floats& values, const Floats& table,
                int64_t topics) {
  const int64_t width = width_for(topics);
  require(table.ndim() == 2 && table.shape(1) == width, "rows must be padded to one width");
  require(values.size() == columns.size(), "the sizes do not match");
  check_rows(indptr, columns, table.shape(0));
  return {indptr.size() - 1, indptr.data(), columns.data(), values.data(), table.data(), topics, width};
}

void estimate(const Kernels& kernels, Array<int64_t> indptr, Array<int32_t> words, Floats values, Floats lifts,
              int64_t topics, Floats prior, int steps, Floats tokens, Optional weights, Optional gains, int threads) {
  const Entries counts = checked(indptr, words, values, lifts, topics);
  require(steps > 0 && prior.size() == counts.width, "it takes a step or more, and a prior for each topic");
  require(tokens.size() == counts.rows * counts.width, "tokens needs a row for each document");
  require(!weights || weights->size() == tokens.size(), "weights needs the shape of tokens");
  require(!gains || gains->size() == 2 * counts.rows, "gains needs two places for each document");
  const auto writable = [](Optional& array) { return array ? array->mutable_data() : nullptr; };
  const Estimate job{counts, prior.data(), steps, tokens.mutable_data(), writable(weights), writable(gains)};
  threads = threads_worth_starting(counts, steps, threads);
  Scratch scratch(counts.width, threads);
  py::gil_scoped_release others_may_run;
  each_run_of_rows(counts, threads, [&](int thread, int64_t first, int64_t last) {
    kernels.estimate(job, first, last, scratch.of(thread));
  });
}

void gather(const Kernels& kernels, Array<int64_t> indptr, Array<int32_t> documents, Floats values, Floats weights,
            int64_t topics, Floats lifts, Floats word_tokens, int threads) {
  const Entries counts = checked(indptr, documents, values, weights, topics);
  require(lifts.size() == counts.rows * counts.width && word_tokens.size() == lifts.size(), "each word needs a row");
  const Gather job{counts, lifts.data(), word_tokens.mutable_data()};
  py::gil_scoped_release others_may_run;
  each_run_of_rows(counts, threads_worth_starting(counts, 1, threads),
                   [&](int, int64_t first, int64_t last) { kernels.gather(job, first, last); });
}

void maximize(const Kernels& kernels, Floats frequencies, Floats anchors, int64_t topics, Floats pulls,
              float background, float smoothing, Floats word_tokens, Floats lifts) {
  const int64_t words = frequencies.size(), width = width_for(topics), size = words * width;
  require(anchors.size() == size && word_tokens.size() == size && lifts.size() == size, "each word needs a row");
  require(pulls.size() == width, "each topic needs a pull");
  const Maximize job{words, topics, width, frequencies.data(), anchors.data(), pulls.data(),
                     background, smoothing, word_tokens.mutable_data(), lifts.mutable_data()};
  Scratch scratch(width, 1);
  py::gil_scoped_release others_may_run;
  [[maybe_unused]] cpu::FlushDenormals flush;
  kernels.maximize(job, scratch.of(0));
}

}  // namespace

PYBIND11_MODULE(_mixture, module) {
  using namespace py::literals;
  // An array that is written to must not be a converted copy.
  py::class_<Kernels>(module, "Kernels")
      .def("estimate", estimate, "indptr"_a, "words"_a, "values"_a, "lifts"_a, "topics"_a, "prior"_a, "steps"_a,
           "tokens"_a.noconvert(), "weights"_a.noconvert(), "gains"_a.noconvert(), "threads"_a)
      .def("gather", gather, "indptr"_a, "documents"_a, "values"_a, "weights"_a, "topics"_a, "lifts"_a,
           "word_tokens"_a.noconvert(), "threads"_a)
      .def("maximize", maximize, "frequencies"_a, "anchors"_a, "topics"_a, "pulls"_a, "background"_a, "smoothing"_a,
           "word_tokens"_a.noconvert(), "lifts"_a.noconvert());
  py::dict variants;
  variants["baseline"] = baseline_kernels;
#if defined(__x86_64__)
  if (cpu::has_avx2()) variants["avx2"] = avx2_kernels;
  if (cpu::has_avx512()) variants["avx512"] = avx512_kernels;
#endif
  module.attr("variants") = variants;
  module.attr("PADDING") = kPadding;
  bind_copies(module);
}

}  // namespace octis_atm::mixture
