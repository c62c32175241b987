// Products, by cuBLAS. It is called directly because torch has only one precision for the whole process.

int blas_size(int64_t size) {
  if (size > INT32_MAX) throw std::runtime_error("the arrays are too large for one cuBLAS product");
  return size;
}

// A matrix's transpose as cuBLAS reads it, which needs a copy if neither its rows nor its columns are contiguous.
struct BlasOperand {
  const float* data;
  cublas::Operation operation = cublas::kAsItIs;
  int stride;
  std::optional<Scratch<float>> in_rows;

  explicit BlasOperand(StridedInput matrix) : data(matrix.data) {
    const int64_t rows = matrix.rows, columns = matrix.columns;
    // A side of length 1 may have any stride.
    const int64_t down = rows > 1 ? matrix.row_stride : columns, across = columns > 1 ? matrix.column_stride : 1;
    if (across == 1 && down >= columns) {
      stride = blas_size(down);
    } else if ((rows == 1 || down == 1) && across >= rows) {
      operation = cublas::kTransposed, stride = blas_size(across);
    } else {
      data = in_rows.emplace(rows * columns).data, stride = blas_size(columns);
      copy(matrix, in_rows->data);
    }
  }
};

// cuBLAS is column-major, so it is asked for outᵀ = bᵀ aᵀ.
void matmul(StridedInput a, StridedInput b, Output out, bool accumulate) {
  if (out.rows == 0 || out.columns == 0) return;
  if (a.columns == 0) {
    if (!accumulate) check(cudaMemsetAsync(out.data, 0, out.rows * out.columns * sizeof(float), stream()));
    return;
  }
  using namespace cublas;
  const BlasOperand left(b), right(a);
  const float alpha = 1, beta = accumulate;
  const int status = cublasGemmEx(blas_handle(), left.operation, right.operation, blas_size(out.columns),
                                  blas_size(out.rows), blas_size(a.columns), &alpha, left.data, kFloat32, left.stride,
                                  right.data, kFloat32, right.stride, &beta, out.data, kFloat32, out.columns,
                                  allows_tf32() ? kInTf32 : kInFloat32, kDefault);
  if (status != 0) throw std::runtime_error("cuBLAS failed with status " + std::to_string(status));
}
