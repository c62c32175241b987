// Schemas and argument checks of the operators on sparse batches. octis_atm/ops/sparse.py
// specifies them.

#include "arguments.h"

// Every operator here starts with the fields of a batch.
#define BATCH_SCHEMA "Tensor indptr, Tensor indices, Tensor counts, Tensor word_weights, Tensor rows, bool normalize, "
#define BATCH_PARAMETERS Tensor indptr, Tensor indices, Tensor counts, Tensor word_weights, Tensor rows, bool normalize
#define BATCH_ARGUMENTS indptr, indices, counts, word_weights, rows, normalize

namespace octis_atm {
namespace {

void tfidf_batch_into(BATCH_PARAMETERS, Tensor real) {
  Arguments args("tfidf_batch", indptr);
  const SparseBatch batch = args.batch(BATCH_ARGUMENTS);
  args.kernels().tfidf_batch(batch, args.output(real, "real", batch.size, batch.num_words));
}

void tfidf_interpolate_into(BATCH_PARAMETERS, Tensor fake, Tensor epsilon, Tensor real, Tensor between) {
  Arguments args("tfidf_interpolate", indptr);
  const SparseBatch batch = args.batch(BATCH_ARGUMENTS);
  args.kernels().tfidf_interpolate(batch, args.read(fake, "fake", {batch.size, batch.num_words}),
                                   args.read(epsilon, "epsilon", {batch.size}),
                                   args.output(real, "real", batch.size, batch.num_words),
                                   args.output(between, "between", batch.size, batch.num_words));
}

void sparse_linear(BATCH_PARAMETERS, Tensor weight, Tensor out) {
  Arguments args("sparse_linear", indptr);
  const SparseBatch batch = args.batch(BATCH_ARGUMENTS);
  const Input table = args.input(weight, "weight", batch.num_words, kAny);
  args.kernels().sparse_linear(batch, table, args.output(out, "out", batch.size, table.columns));
}

void sparse_linear_backward(BATCH_PARAMETERS, Tensor grad, Tensor weight_grad) {
  Arguments args("sparse_linear_backward", indptr);
  const SparseBatch batch = args.batch(BATCH_ARGUMENTS);
  const Input upstream = args.input(grad, "grad", batch.size, kAny);
  args.kernels().sparse_linear_backward(
      batch, upstream, args.output(weight_grad, "weight_grad", batch.num_words, upstream.columns));
}

void sparse_linear_adam(BATCH_PARAMETERS, Tensor grad, Tensor parameter, Tensor mean, Tensor square,
                        Tensor clock, double rate, double beta1, double beta2, double epsilon, double l2,
                        double decay) {
  Arguments args("sparse_linear_adam", indptr);
  const SparseBatch batch = args.batch(BATCH_ARGUMENTS);
  const Input upstream = args.input(grad, "grad", batch.size, kAny);
  args.kernels().sparse_linear_adam(batch, upstream,
                                    args.adam(parameter, mean, square, clock, {batch.num_words, upstream.columns},
                                              rate, beta1, beta2, epsilon, l2, decay));
}

void mixture_likelihood(BATCH_PARAMETERS, Tensor theta, Tensor topics, Tensor likelihood, Tensor theta_grad) {
  Arguments args("mixture_likelihood", indptr);
  const SparseBatch batch = args.batch(BATCH_ARGUMENTS);
  const Input mixtures = args.input(theta, "theta", batch.size, kAny);
  args.kernels().mixture_likelihood(batch, mixtures,
                                    args.input(topics, "topics", batch.num_words, mixtures.columns),
                                    args.write(likelihood, "likelihood", {batch.size}),
                                    args.output(theta_grad, "theta_grad", batch.size, mixtures.columns));
}

void mixture_likelihood_backward(BATCH_PARAMETERS, Tensor theta, Tensor topics, Tensor grad, Tensor topics_grad) {
  Arguments args("mixture_likelihood_backward", indptr);
  const SparseBatch batch = args.batch(BATCH_ARGUMENTS);
  const Input mixtures = args.input(theta, "theta", batch.size, kAny);
  args.kernels().mixture_likelihood_backward(
      batch, mixtures, args.input(topics, "topics", batch.num_words, mixtures.columns),
      args.read(grad, "grad", {batch.size}),
      args.output(topics_grad, "topics_grad", batch.num_words, mixtures.columns));
}

}  // namespace

#ifndef USE_CUDA
STABLE_TORCH_LIBRARY_FRAGMENT(octis_atm, m) {
  m.def("tfidf_batch_into(" BATCH_SCHEMA "Tensor(a!) real) -> ()");
  m.def("tfidf_interpolate_into(" BATCH_SCHEMA
        "Tensor fake, Tensor epsilon, Tensor(a!) real, Tensor(b!) between) -> ()");
  m.def("sparse_linear(" BATCH_SCHEMA "Tensor weight, Tensor(a!) out) -> ()");
  m.def("sparse_linear_backward(" BATCH_SCHEMA "Tensor grad, Tensor(a!) weight_grad) -> ()");
  m.def("sparse_linear_adam(" BATCH_SCHEMA
        "Tensor grad, Tensor(a!) parameter, Tensor(b!) mean, Tensor(c!) square, Tensor clock, "
        "float rate, float beta1, float beta2, float epsilon, float l2, float decay) -> ()");
  m.def("mixture_likelihood(" BATCH_SCHEMA
        "Tensor theta, Tensor topics, Tensor(a!) likelihood, Tensor(b!) theta_grad) -> ()");
  m.def("mixture_likelihood_backward(" BATCH_SCHEMA
        "Tensor theta, Tensor topics, Tensor grad, Tensor(a!) topics_grad) -> ()");
}
#endif

IMPLEMENT_ON_DEVICE(m) {
  m.impl("tfidf_batch_into", TORCH_BOX(&tfidf_batch_into));
  m.impl("tfidf_interpolate_into", TORCH_BOX(&tfidf_interpolate_into));
  m.impl("sparse_linear", TORCH_BOX(&sparse_linear));
  m.impl("sparse_linear_backward", TORCH_BOX(&sparse_linear_backward));
  m.impl("sparse_linear_adam", TORCH_BOX(&sparse_linear_adam));
  m.impl("mixture_likelihood", TORCH_BOX(&mixture_likelihood));
  m.impl("mixture_likelihood_backward", TORCH_BOX(&mixture_likelihood_backward));
}

}  // namespace octis_atm
