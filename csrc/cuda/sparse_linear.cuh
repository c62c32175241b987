// A sparse batch times a table, and that product's gradient.

__global__ void sparse_linear_kernel(SparseBatch batch, Input weight, Output out) {
  sum_document(batch, weight, out.data + blockIdx.x * out.columns, [](Term*, int) {});
}

void sparse_linear(SparseBatch batch, Input weight, Output out) {
  launch(sparse_linear_kernel, batch.size, batch, weight, out);
}

struct AddToGradient {
  float* grad;

  __device__ void reweigh(Term*, int, int64_t) const {}
  __device__ void finish(int64_t at, float sum, bool used) const {
    if (used && at >= 0) grad[at] += sum;
  }
};

void sparse_linear_backward(SparseBatch batch, Input grad, Output weight_grad) {
  sum_by_word(batch, grad, AddToGradient{weight_grad.data});
}

struct StepUsedRows {
  AdamStep step;

  __device__ void reweigh(Term*, int, int64_t) const {}
  __device__ void finish(int64_t at, float sum, bool used) const {
    if (!used) return;
    const AdamRule update = block_adam_rule(step);
    if (at >= 0) update(sum, step.parameter[at], step.mean[at], step.square[at]);
  }
};

void sparse_linear_adam(SparseBatch batch, Input grad, AdamStep step) { sum_by_word(batch, grad, StepUsedRows{step}); }
