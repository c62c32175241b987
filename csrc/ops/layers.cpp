// Schemas and argument checks of the small operators. octis_atm/ops/layers.py specifies them.

#include "arguments.h"

namespace octis_atm {
namespace {

void normalized_layer(Tensor activation, Tensor bias, Tensor scale, Tensor shift, double leak, double momentum,
                      double epsilon, Tensor running_mean, Tensor running_variance, Tensor inverse_deviation,
                      Tensor normalized, Tensor hidden) {
  Arguments args("normalized_layer", activation);
  const Output batch = args.output(activation, "activation", kAny, kAny);
  const int64_t width = batch.columns;
  args.require(batch.rows > 0, "activation needs at least one row");
  args.kernels().normalized_layer({
      batch,
      args.read(bias, "bias", {width}),
      args.read(scale, "scale", {width}),
      args.read(shift, "shift", {width}),
      static_cast<float>(leak),
      static_cast<float>(momentum),
      static_cast<float>(epsilon),
      args.write(running_mean, "running_mean", {width}),
      args.write(running_variance, "running_variance", {width}),
      args.write(inverse_deviation, "inverse_deviation", {width}),
      args.write(normalized, "normalized", {batch.rows, width}),
      args.write(hidden, "hidden", {batch.rows, width}),
  });
}

void normalized_layer_backward(Tensor activation, Tensor normalized, Tensor inverse_deviation, Tensor scale,
                               double leak, Tensor grad, Tensor bias_grad, Tensor scale_grad, Tensor shift_grad) {
  Arguments args("normalized_layer_backward", activation);
  const Output batch = args.output(grad, "grad", kAny, kAny);
  const int64_t width = batch.columns;
  args.kernels().normalized_layer_backward({
      args.read(activation, "activation", {batch.rows, width}),
      args.read(normalized, "normalized", {batch.rows, width}),
      args.read(inverse_deviation, "inverse_deviation", {width}),
      args.read(scale, "scale", {width}),
      static_cast<float>(leak),
      batch,
      args.write(bias_grad, "bias_grad", {width}),
      args.write(scale_grad, "scale_grad", {width}),
      args.write(shift_grad, "shift_grad", {width}),
  });
}

void generator_loss(Tensor fake, Tensor bias, Tensor weight, double leak, Tensor grad, Tensor loss) {
  Arguments args("generator_loss", fake);
  const Input batch = args.input(fake, "fake", kAny, kAny);
  args.kernels().generator_loss({
      batch,
      args.read(bias, "bias", {batch.columns}),
      args.read(weight, "weight", {batch.columns}),
      static_cast<float>(leak),
      args.write(grad, "grad", {batch.rows, batch.columns}),
      args.write(loss, "loss", {1}),
  });
}

void copy(Tensor matrix, Tensor out) {
  Arguments args("copy", matrix);
  const StridedInput source = args.strided(matrix, "matrix", kAny, kAny);
  args.kernels().copy(source, args.write(out, "out", {source.rows, source.columns}));
}

void count_step(Tensor clock) {
  Arguments args("count_step", clock);
  args.kernels().count_step(args.write(clock, "clock", {2}));
}

}  // namespace

#ifndef USE_CUDA
STABLE_TORCH_LIBRARY_FRAGMENT(octis_atm, m) {
  m.def("normalized_layer(Tensor(a!) activation, Tensor bias, Tensor scale, Tensor shift, float leak, float momentum, "
        "float epsilon, Tensor(b!) running_mean, Tensor(c!) running_variance, Tensor(d!) inverse_deviation, "
        "Tensor(e!) normalized, Tensor(f!) hidden) -> ()");
  m.def("normalized_layer_backward(Tensor activation, Tensor normalized, Tensor inverse_deviation, Tensor scale, "
        "float leak, Tensor(a!) grad, Tensor(b!) bias_grad, Tensor(c!) scale_grad, Tensor(d!) shift_grad) -> ()");
  m.def("generator_loss(Tensor fake, Tensor bias, Tensor weight, float leak, Tensor(a!) grad, Tensor(b!) loss) -> ()");
  m.def("copy(Tensor matrix, Tensor(a!) out) -> ()");
  m.def("count_step(Tensor(a!) clock) -> ()");
}
#endif

IMPLEMENT_ON_DEVICE(m) {
  m.impl("normalized_layer", TORCH_BOX(&normalized_layer));
  m.impl("normalized_layer_backward", TORCH_BOX(&normalized_layer_backward));
  m.impl("generator_loss", TORCH_BOX(&generator_loss));
  m.impl("copy", TORCH_BOX(&copy));
  m.impl("count_step", TORCH_BOX(&count_step));
}

}  // namespace octis_atm
