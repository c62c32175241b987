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
#include "../shared/layers.h"

#include "adam.cuh"
#include "documents.cuh"
#include "postings.cuh"

#include "critic.cuh"
#include "draws.cuh"
#include "layers.cuh"
#include "matmul.cuh"
#include "mixture.cuh"
#include "softmax.cuh"
#include "sparse_linear.cuh"
#include "tfidf.cuh"

}  // namespace

void set_device(int index) { check(cudaSetDevice(index)); }

const Kernels kernels = {OCTIS_ATM_EACH_KERNEL(OCTIS_ATM_BY_NAME)};

}  // namespace octis_atm::cuda
