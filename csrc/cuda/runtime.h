// The part of the CUDA back end that knows torch: streams, memory and the choice of precision.
#pragma once

#include <memory>

#include "../kernels.h"

namespace octis_atm::cuda {

// torch's current stream on the current device, as a cudaStream_t.
void* current_stream();

// torch's cuBLAS handle for this thread, which is set to that stream.
void* blas_handle();

// From torch's allocator, so it may be dropped while kernels on that stream still use it.
std::shared_ptr<void> allocate(int64_t bytes);

// Whether this thread's products may round their inputs to TF32.
bool allows_tf32();

void set_device(int index);

extern const Kernels kernels;

}  // namespace octis_atm::cuda
