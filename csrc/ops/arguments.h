// Turns an operator's tensors into checked pointers. No kernel reads anything unchecked.
#pragma once

#include <torch/csrc/stable/library.h>
#include <torch/csrc/stable/ops.h>
#include <torch/csrc/stable/tensor.h>

#include <algorithm>
#include <initializer_list>
#include <sstream>
#include <stdexcept>
#include <type_traits>
#include <vector>

#include "../cpu/runtime.h"

namespace octis_atm {

using torch::headeronly::ScalarType;
using torch::stable::Tensor;

constexpr int64_t kAny = -1;
using Shape = std::initializer_list<int64_t>;

class Arguments {
 public:
  explicit Arguments(const char* operator_name) : operator_name_(operator_name) {}

  const Kernels& kernels() const { return *cpu::active_variant().kernels; }

  template <class... Parts>
  void require(bool condition, const Parts&... parts) const {
    if (condition) return;
    std::ostringstream message;
    message << operator_name_ << ": ";
    (message << ... << parts);
    throw std::runtime_error(message.str());
  }

  // An input of any strides, copied if it is not contiguous.
  template <class T = float>
  const T* read(const Tensor& tensor, const char* name, Shape shape) {
    check<T>(tensor, name, shape);
    if (tensor.is_contiguous()) return static_cast<const T*>(tensor.const_data_ptr());
    copies_.push_back(torch::stable::contiguous(tensor));
    return static_cast<const T*>(copies_.back().const_data_ptr());
  }

  float* write(const Tensor& tensor, const char* name, Shape shape) const {
    check<float>(tensor, name, shape);
    require(tensor.is_contiguous(), name, " must be contiguous");
    return static_cast<float*>(tensor.mutable_data_ptr());
  }

  Input input(const Tensor& tensor, const char* name, int64_t rows, int64_t columns) {
    return {read(tensor, name, {rows, columns}), tensor.size(0), tensor.size(1)};
  }

  Output output(const Tensor& tensor, const char* name, int64_t rows, int64_t columns) const {
    return {write(tensor, name, {rows, columns}), tensor.size(0), tensor.size(1)};
  }

  StridedInput strided(const Tensor& tensor, const char* name, int64_t rows, int64_t columns) const {
    check<float>(tensor, name, {rows, columns});
    return {static_cast<const float*>(tensor.const_data_ptr()), tensor.size(0), tensor.size(1),
            tensor.stride(0), tensor.stride(1)};
  }

  // Only the chosen rows are examined, so the cost does not grow with the corpus.
  SparseBatch batch(const Tensor& indptr, const Tensor& indices, const Tensor& counts,
                    const Tensor& word_weights, const Tensor& rows, bool normalize) {
    const SparseBatch batch{read<int64_t>(indptr, "indptr", {kAny}),
                            read<int32_t>(indices, "indices", {kAny}),
                            read(counts, "counts", {indices.numel()}),
                            read(word_weights, "the word weights", {kAny}),
                            read<int64_t>(rows, "rows", {kAny}),
                            rows.numel(),
                            word_weights.numel(),
                            normalize};
    require(batch.size <= INT32_MAX && batch.num_words < INT32_MAX - 2,
            "a batch holds under 2^31 rows and words");
    const int64_t num_documents = indptr.numel() - 1, num_entries = indices.numel();
    for (int64_t i = 0; i < batch.size; ++i) {
      const int64_t row = batch.rows[i];
      require(0 <= row && row < num_documents, "row ", row, " is out of range for ", num_documents,
              " documents");
      const int64_t first = batch.indptr[row], last = batch.indptr[row + 1];
      require(0 <= first && first <= last && last <= num_entries, "indptr is invalid at row ", row);
      const uint32_t num_words = batch.num_words;
      uint32_t outside = 0;
      for (int64_t at = first; at < last; ++at) {
        outside |= static_cast<uint32_t>(batch.indices[at]) >= num_words;
      }
      require(!outside, "row ", row, " has a word index out of range for ", num_words, " words");
    }
    return batch;
  }

  AdamStep adam(const Tensor& parameter, const Tensor& mean, const Tensor& square, const Tensor& clock,
                Shape shape, double rate, double beta1, double beta2, double epsilon, double l2,
                double decay) {
    return {write(parameter, "parameter", shape), write(mean, "mean", shape),
            write(square, "square", shape), read(clock, "clock", {2}),
            rate, beta1, beta2, epsilon, l2, decay};
  }

 private:
  const char* operator_name_;
  std::vector<Tensor> copies_;

  template <class Sizes>
  static std::string describe(const Sizes& sizes) {
    std::string text;
    for (int64_t size : sizes) text += (text.empty() ? "" : ", ") + (size == kAny ? "any" : std::to_string(size));
    return "(" + text + ")";
  }

  template <class T>
  void check(const Tensor& tensor, const char* name, Shape shape) const {
    constexpr bool is_float = std::is_same_v<T, float>, is_long = std::is_same_v<T, int64_t>;
    constexpr ScalarType type = is_float ? ScalarType::Float : is_long ? ScalarType::Long : ScalarType::Int;
    require(tensor.defined() && tensor.is_cpu(), name, " must be on the CPU");
    require(tensor.scalar_type() == type, name, " must be ", is_float ? "float32" : is_long ? "int64" : "int32");
    const auto sizes = tensor.sizes();
    const auto fits = [](int64_t wanted, int64_t size) { return wanted == kAny || wanted == size; };
    if (!std::equal(shape.begin(), shape.end(), sizes.begin(), sizes.end(), fits)) {
      require(false, name, " must have shape ", describe(shape), ", not ", describe(sizes));
    }
  }
};

}  // namespace octis_atm
