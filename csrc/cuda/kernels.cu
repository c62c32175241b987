// The kernels of kernels.h on a GPU.
//
// None waits for the host, so all can be captured in a graph. No sum's order depends on scheduling,
// so a seed gives the same result on the same card.

#include <assert.h>
#include <cuda_runtime.h>
#include <math.h>
#include <mma.h>

#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>

#include "cublas.h"
#include "runtime.h"

namespace octis_atm::cuda {
namespace {

#include "support.cuh"

#include "../shared/adam.h"
#include "../shared/draws.h"

#include "adam.cuh"
#include "documents.cuh"
#include "postings.cuh"

#include "critic.cuh"
#include "draws.cuh"
#include "matmul.cuh"
#include "mixture.cuh"
#include "softmax.cuh"
#include "sparse_linear.cuh"
#include "tfidf.cuh"

}  // namespace

void set_device(int index) { check(cudaSetDevice(index)); }

const Kernels kernels = {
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

}  // namespace octis_atm::cuda
