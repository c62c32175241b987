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

#ifdef USE_CUDA
#include "../cuda/device.h"
#else
#include "../cpu/device.h"
#endif

namespace octis_atm {

using torch::headeronly::ScalarType;
using torch::stable::Tensor;

constexpr int64_t kAny = -1;
using Shape = std::initializer_list<int64_t>;

class Arguments {
 public:
  Arguments(const char* operator_name, const Tensor& first) : operator_name_(operator_name), device_(first) {}

  const Kernels& kernels() const { return device_.kernels(); }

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
    require(!device_.is_recording(), name, " must be contiguous on a tape");
    copies_.push_back(torch::stable::contiguous(tensor));
    return static_cast<const T*>(copies_.back().const_data_ptr());
  }

  template <class T = float>
  T* write(const Tensor& tensor, const char* name, Shape shape) const {
    check<T>(tensor, name, shape);
    require(tensor.is_contiguous(), name, " must be contiguous");
    return static_cast<T*>(tensor.mutable_data_ptr());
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

  DrawKey key(const Tensor& key, int64_t stream) { return {read<int64_t>(key, "key", {2}), stream}; }

  // Only the chosen rows are examined, so the cost does not grow with the corpus. A GPU's kernels
  // examine them instead, as they read them.
  SparseBatch batch(const Tensor& indptr, const Tensor& indices, const Tensor& counts,
                    const Tensor& word_weights, const Tensor& rows, bool normalize) {
    const SparseBatch batch{read<int64_t>(indptr, "indptr", {kAny}),
                            read<int32_t>(indices, "indices", {kAny}),
                            read(counts, "counts", {indices.numel()}),
                            read(word_weights, "the word weights", {kAny}),
                            read<int64_t>(rows, "rows", {kAny}),
                            rows.numel(),
                            word_weights.numel(),
                            indptr.numel() - 1,
                            indices.numel(),
                            normalize};
    require(batch.size <= INT32_MAX && batch.num_words < INT32_MAX - 2,
            "a batch holds under 2^31 rows and words");
    const int64_t num_documents = batch.num_documents, num_entries = batch.num_entries;
    for (int64_t i = 0; Device::kHostCanRead && i < batch.size; ++i) {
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
  Device device_;
  std::vector<Tensor> copies_;

  template <class Sizes>
  static std::string describe(const Sizes& sizes) {
    std::string text;
    for (int64_t size : sizes) text += (text.empty() ? "" : ", ") + (size == kAny ? "any" : std::to_string(size));
    return "(" + text + ")";
  }

  template <class T>
  void check(const Tensor& tensor, const char* name, Shape shape) const {
    require(tensor.defined() && device_.holds(tensor), "all tensors must be on one device, and ", name, " is not");
    require(tensor.scalar_type() == torch::headeronly::CppTypeToScalarType<T>::value, name, " must be ",
            std::is_integral_v<T> ? "int" : "float", 8 * sizeof(T));
    const auto sizes = tensor.sizes();
    const auto fits = [](int64_t wanted, int64_t size) { return wanted == kAny || wanted == size; };
    if (!std::equal(shape.begin(), shape.end(), sizes.begin(), sizes.end(), fits)) {
      require(false, name, " must have shape ", describe(shape), ", not ", describe(sizes));
    }
  }
};

}  // namespace octis_atm
