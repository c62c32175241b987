// Each thread chooses its own precision, so that one fit never changes another's products.

#include <torch/csrc/stable/library.h>

#include <utility>

#include "runtime.h"

namespace octis_atm::cuda {
namespace {

thread_local bool tf32 = false;

// Returns the choice that it replaces.
bool allow_tf32(bool allowed) { return std::exchange(tf32, allowed); }

}  // namespace

bool allows_tf32() { return tf32; }

STABLE_TORCH_LIBRARY_FRAGMENT(octis_atm_cuda, m) { m.def("allow_tf32(bool allowed) -> bool"); }
STABLE_TORCH_LIBRARY_IMPL(octis_atm_cuda, CompositeExplicitAutograd, m) {
  m.impl("allow_tf32", TORCH_BOX(&allow_tf32));
}

}  // namespace octis_atm::cuda
