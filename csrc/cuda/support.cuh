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

struct Sum {
  __device__ float operator()(float a, float b) const { return a + b; }
};
struct Largest {
  __device__ float operator()(float a, float b) const { return fmaxf(a, b); }
};
struct Earliest {
  __device__ int64_t operator()(int64_t a, int64_t b) const { return smaller(a, b); }
};

// Every thread of the warp, or of the block, must call these, and gets the result.
// This one joins each group of `lanes` neighbours.
template <class T, class Join>
__device__ T join_lanes(T value, Join join, int lanes = kWarp) {
  for (int step = lanes / 2; step > 0; step /= 2) value = join(value, __shfl_xor_sync(~0u, value, step));
  return value;
}

// Across the warps, lane by lane.
template <class T, class Join>
__device__ T join_warps(T value, Join join) {
  __shared__ T parts[kWarps][kWarp];
  __syncthreads();
  parts[warp()][lane()] = value;
  __syncthreads();
  T joined = parts[0][lane()];
  for (int part = 1; part < kWarps; ++part) joined = join(joined, parts[part][lane()]);
  return joined;
}

template <class T, class Join>
__device__ T join_block(T value, Join join) {
  return join_lanes(join_warps(value, join), join);
}

__device__ float warp_sum(float value) { return join_lanes(value, Sum{}); }
__device__ float sum_across_warps(float value) { return join_warps(value, Sum{}); }
__device__ float block_sum(float value) { return join_block(value, Sum{}); }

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
