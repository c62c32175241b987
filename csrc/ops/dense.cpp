// Schemas and argument checks of the dense operators. octis_atm/ops/dense.py specifies them.

#include "arguments.h"

namespace octis_atm {
namespace {

void matmul(Tensor a, Tensor b, Tensor out, bool accumulate) {
  Arguments args("matmul", a);
  const StridedInput left = args.strided(a, "a", kAny, kAny), right = args.strided(b, "b", left.columns, kAny);
  args.kernels().matmul(left, right, args.output(out, "out", left.rows, right.columns), accumulate);
}

void word_softmax(Tensor hidden, Tensor embeddings, Tensor bias, Tensor out) {
  Arguments args("word_softmax", hidden);
  const Input queries = args.input(hidden, "hidden", kAny, kAny);
  const Input keys = args.input(embeddings, "embeddings", kAny, queries.columns);
  args.kernels().word_softmax(queries, keys, args.read(bias, "bias", {keys.rows}),
                              args.output(out, "out", keys.rows, queries.rows));
}

void word_softmax_backward(Tensor probabilities, Tensor grad, Tensor bias_grad) {
  Arguments args("word_softmax_backward", probabilities);
  const Input p = args.input(probabilities, "probabilities", kAny, kAny);
  args.kernels().word_softmax_backward(p, args.output(grad, "grad", p.rows, p.columns),
                                       args.write(bias_grad, "bias_grad", {p.rows}));
}

void critic_head(Tensor real, Tensor fake, Tensor bias, Tensor weight, Tensor gram, Tensor epsilon,
                 double leak, double penalty, Tensor real_grad, Tensor fake_grad, Tensor penalty_map,
                 Tensor bias_grad, Tensor weight_grad, Tensor losses) {
  Arguments args("critic_head", real);
  const Input reals = args.input(real, "real", kAny, kAny);
  const Input fakes = args.input(fake, "fake", kAny, reals.columns);
  const int64_t width = reals.columns;
  args.require(reals.rows > 0 && fakes.rows > 0, "real and fake need at least one row each");
  args.kernels().critic_head({
      reals,
      fakes,
      args.read(bias, "bias", {width}),
      args.read(weight, "weight", {width}),
      args.read(gram, "gram", {width, width}),
      args.read(epsilon, "epsilon", {fakes.rows}),
      static_cast<float>(leak),
      static_cast<float>(penalty),
      args.write(real_grad, "real_grad", {reals.rows, width}),
      args.write(fake_grad, "fake_grad", {fakes.rows, width}),
      args.write(penalty_map, "penalty_map", {width, width}),
      args.write(bias_grad, "bias_grad", {width}),
      args.write(weight_grad, "weight_grad", {width}),
      args.write(losses, "losses", {2}),
  });
}

void adam(Tensor grad, Tensor parameter, Tensor mean, Tensor square, Tensor clock, double rate,
          double beta1, double beta2, double epsilon, double l2, double decay) {
  Arguments args("adam", grad);
  const float* values = args.read(grad, "grad", {kAny});
  args.kernels().adam(values, grad.numel(),
                      args.adam(parameter, mean, square, clock, {grad.numel()}, rate, beta1, beta2,
                                epsilon, l2, decay));
}

}  // namespace

#ifndef USE_CUDA
STABLE_TORCH_LIBRARY_FRAGMENT(octis_atm, m) {
  m.def("matmul(Tensor a, Tensor b, Tensor(a!) out, bool accumulate) -> ()");
  m.def("word_softmax(Tensor hidden, Tensor embeddings, Tensor bias, Tensor(a!) out) -> ()");
  m.def("word_softmax_backward(Tensor probabilities, Tensor(a!) grad, Tensor(b!) bias_grad) -> ()");
  m.def("critic_head(Tensor real, Tensor fake, Tensor bias, Tensor weight, Tensor gram, Tensor epsilon, "
        "float leak, float penalty, Tensor(a!) real_grad, Tensor(b!) fake_grad, Tensor(c!) penalty_map, "
        "Tensor(d!) bias_grad, Tensor(e!) weight_grad, Tensor(f!) losses) -> ()");
  m.def("adam(Tensor grad, Tensor(a!) parameter, Tensor(b!) mean, Tensor(c!) square, Tensor clock, "
        "float rate, float beta1, float beta2, float epsilon, float l2, float decay) -> ()");
}
#endif

IMPLEMENT_ON_DEVICE(m) {
  m.impl("matmul", TORCH_BOX(&matmul));
  m.impl("word_softmax", TORCH_BOX(&word_softmax));
  m.impl("word_softmax_backward", TORCH_BOX(&word_softmax_backward));
  m.impl("critic_head", TORCH_BOX(&critic_head));
  m.impl("adam", TORCH_BOX(&adam));
}

}  // namespace octis_atm
