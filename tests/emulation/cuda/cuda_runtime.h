// As much of CUDA as our kernels use, for the host's compiler. Anything else fails to compile.
#pragma once

#include <cstdint>
#include <cstring>

#include "scheduler.h"

#define __CUDA_ARCH__ 900
#define __global__
#define __device__
// One block runs at a time, on one thread. Nothing else in this library is thread-local, so the scheduler can
// find all the shared memory, and fills it with NaN for each block.
#define __shared__ thread_local

inline void __syncthreads(int line = __builtin_LINE()) { emulation::wait_for_block(line); }

template <class T>
T __shfl_xor_sync(unsigned lanes, T value, int flip, int line = __builtin_LINE()) {
  if (lanes != ~0u) emulation::fail("only whole warps are emulated");
  return emulation::exchange(value, line)(emulation::lane() ^ flip);
}

inline int __popc(unsigned bits) { return __builtin_popcount(bits); }
inline void atomicOr(unsigned* target, unsigned bits) { *target |= bits; }
inline void atomicAdd(float* target, float value) { *target += value; }

using cudaError_t = const char*;
using cudaStream_t = void*;
constexpr cudaError_t cudaSuccess = nullptr;

struct cudaLaunchConfig_t {
  dim3 gridDim, blockDim;
  cudaStream_t stream;
};

inline const char* cudaGetErrorString(cudaError_t error) { return error; }
inline cudaError_t cudaSetDevice(int) { return cudaSuccess; }

inline cudaError_t cudaMemsetAsync(void* target, int byte, size_t size, cudaStream_t) {
  std::memset(target, byte, size);
  return cudaSuccess;
}

template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...),
                               Arguments... arguments) {
  return emulation::run_grid(config->gridDim.x, config->blockDim.x, [=] { kernel(arguments...); });
}
