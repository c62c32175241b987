// cuBLAS's product, from its manual: column-major, and refusing a stride that is too short.

#include <cuda/cublas.h>

#include <algorithm>

#include "mma.h"

namespace octis_atm::cuda::cublas {

int cublasGemmEx(void*, Operation a_operation, Operation b_operation, int m, int n, int k, const void* alpha,
                 const void* a, Type, int a_stride, const void* b, Type, int b_stride, const void* beta, void* c, Type,
                 int c_stride, Compute compute, Algorithm) {
  constexpr int kInvalidValue = 7;
  if (a_stride < std::max(1, a_operation == kAsItIs ? m : k)) return kInvalidValue;
  if (b_stride < std::max(1, b_operation == kAsItIs ? k : n) || c_stride < std::max(1, m)) return kInvalidValue;
  const auto element = [&](const void* matrix, Operation operation, int64_t stride, int row, int column) {
    const int64_t at = operation == kAsItIs ? column * stride + row : row * stride + column;
    const float value = static_cast<const float*>(matrix)[at];
    return compute == kInTf32 ? nvcuda::wmma::__float_to_tf32(value) : value;
  };
  const float scale = *static_cast<const float*>(alpha), keep = *static_cast<const float*>(beta);
  for (int column = 0; column < n; ++column) {
    for (int row = 0; row < m; ++row) {
      float total = 0;
      for (int i = 0; i < k; ++i) {
        total += element(a, a_operation, a_stride, row, i) * element(b, b_operation, b_stride, i, column);
      }
      float& out = static_cast<float*>(c)[int64_t{column} * c_stride + row];
      out = scale * total + (keep != 0 ? keep * out : 0);
    }
  }
  return 0;
}

}  // namespace octis_atm::cuda::cublas
