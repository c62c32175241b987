// Compiled once per instruction set, with KERNELS naming the result.
//
// Everything here has internal linkage and uses no standard template: the linker keeps one copy
// of a shared inline function, and an AVX-512 copy would crash older CPUs.
//
// No sum's order depends on the number of threads, so neither does any result.

#include <math.h>
#include <stdlib.h>
#include <string.h>

#if defined(__AVX2__)
#include <immintrin.h>
#endif

#include "runtime.h"

namespace octis_atm::cpu {
namespace {

#include "integers.h"
#include "support.h"
#include "simd.h"

#include "../shared/adam.h"
#include "../shared/draws.h"
#include "../shared/layers.h"

#include "adam.h"
#include "matmul.h"
#include "sparse_batch.h"

#include "critic.h"
#include "draws.h"
#include "layers.h"
#include "mixture.h"
#include "softmax.h"
#include "sparse_linear.h"
#include "tfidf.h"

}  // namespace

const Kernels KERNELS = {OCTIS_ATM_EACH_KERNEL(OCTIS_ATM_BY_NAME)};

}  // namespace octis_atm::cpu
