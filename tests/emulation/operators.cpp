// The operators' own schemas and checks, on CPU tensors, in front of the CUDA kernels.

#include <cuda/precision.cpp>
#include <ops/dense.cpp>
#include <ops/draws.cpp>
#include <ops/sparse.cpp>

namespace octis_atm::cpu {

const Variant& active_variant() {
  static const Variant emulated{"emulated", &cuda::kernels};
  return emulated;
}

}  // namespace octis_atm::cpu
