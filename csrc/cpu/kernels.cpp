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

#include "adam.h"
#include "matmul.h"
#include "sparse_batch.h"

#include "critic.h"
#include "draws.h"
#include "mixture.h"
#include "softmax.h"
#include "sparse_linear.h"
#include "tfidf.h"

}  // namespace

const Kernels KERNELS = {
    matmul,
    word_softmax,
    word_softmax_backward,
    tfidf_batch,
    tfidf_interpolate,
    sparse_linear,
    sparse_linear_backward,
    sparse_linear_adam,
    mixture_likelihood,
    mixture_likelihood_backward,
    critic_head,
    adam,
    draw_uniform,
    draw_normal,
    draw_choices,
    draw_dirichlet,
};

}  // namespace octis_atm::cpu
