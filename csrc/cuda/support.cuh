// Launching, scratch memory and reductions. Every block has kThreads threads.

constexpr int kWarp = 32, kWarps = 4, kThreads = kWarp * kWarps;

PORTABLE int64_t divide_up(int64_t a, int64_t b) { return (a + b - 1) / b; }
PORTABLE int64_t smaller(int64_t a, int64_t b) { return a < b ? a : b; }

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(status));
}

cudaStream_t stream() { return static_cast<cudaStream_t>(current_stream()); }

// Uninitialised memory for the kernels launched in this scope.
template <class T>
struct Scratch {
  const std::shared_ptr<void> owner;
  T* const data;
  explicit Scratch(int64_t size) : owner(allocate(size * sizeof(T))), data(static_cast<T*>(owner.get())) {}
};

template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), int64_t blocks, Arguments... arguments) {
  if (blocks > INT32_MAX) throw std::runtime_error("the arrays are too large for one CUDA launch");
  if (blocks == 0) return;
  cudaLaunchConfig_t config{};
  config.gridDim = dim3(blocks);
  config.blockDim = dim3(kThreads);
  config.stream = stream();
  check(cudaLaunchKernelEx(&config, kernel, arguments...));
}

__device__ int lane() { return threadIdx.x % kWarp; }
__device__ int warp() { return threadIdx.x / kWarp; }
__device__ int64_t thread_place() { return int64_t{blockIdx.x} * kThreads + threadIdx.x; }
__device__ int64_t warp_place() { return int64_t{blockIdx.x} * kWarps + warp(); }

// Every thread of the warp, or of the block, must call these, and gets the result.
__device__ float warp_sum(float value) {
  for (int step = kWarp / 2; step > 0; step /= 2) value += __shfl_xor_sync(~0u, value, step);
  return value;
}

__device__ float warp_max(float value) {
  for (int step = kWarp / 2; step > 0; step /= 2) value = fmaxf(value, __shfl_xor_sync(~0u, value, step));
  return value;
}

// The sum over the warps, lane by lane.
__device__ float sum_across_warps(float value) {
  __shared__ float parts[kWarps][kWarp];
  __syncthreads();
  parts[warp()][lane()] = value;
  __syncthreads();
  float total = 0;
  for (int part = 0; part < kWarps; ++part) total += parts[part][lane()];
  return total;
}

__device__ float block_sum(float value) { return warp_sum(sum_across_warps(value)); }

// A list of weighted rows of a table, which a block fills in shared memory and then sums.
struct Term {
  int32_t row;
  float weight;
};

__device__ float sum_terms(const Term* terms, int count, Input table, int64_t column, float total) {
#pragma unroll 8
  for (int i = 0; i < count; ++i) total += terms[i].weight * table.data[terms[i].row * table.columns + column];
  return total;
}
