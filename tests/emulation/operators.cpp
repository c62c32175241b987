// The operators' own schemas and checks, on CPU tensors, in front of the CUDA kernels.

#include <cpu/tape.cpp>
#include <cuda/precision.cpp>
#include <ops/dense.cpp>
#include <ops/draws.cpp>
#include <ops/layers.cpp>
#include <ops/sparse.cpp>

namespace octis_atm::cpu {

// Only a tape asks for these, and none is played here.
int64_t thread_count() { std::abort(); }
void run_parallel(int64_t, int64_t, RangeFunction, const void*) { std::abort(); }

const Variant& active_variant() {
  static const Variant emulated{"emulated", &cuda::kernels};
  return emulated;
}

}  // namespace octis_atm::cpu
