// Adam, in one pass over the parameter and its two moments.

constexpr int kAdamChunk = 8 * kThreads;

// The step's number is on the device, and its powers are too slow for every thread to take.
__device__ AdamRule block_adam_rule(const AdamStep& step) {
  __shared__ AdamRule rule;
  if (threadIdx.x == 0) rule = AdamRule::of(step);
  __syncthreads();
  return rule;
}

__global__ void adam_kernel(const float* grad, int64_t size, AdamStep step) {
  const AdamRule update = block_adam_rule(step);
  const int64_t first = int64_t{blockIdx.x} * kAdamChunk, last = smaller(first + kAdamChunk, size);
  for (int64_t at = first + threadIdx.x; at < last; at += kThreads) {
    update(grad[at], step.parameter[at], step.mean[at], step.square[at]);
  }
}

void adam(const float* grad, int64_t size, AdamStep step) {
  launch(adam_kernel, divide_up(size, kAdamChunk), grad, size, step);
}
