// Schemas and argument checks of the random draws. octis_atm/ops/draws.py specifies them.

#include "arguments.h"

namespace octis_atm {
namespace {

void draw_uniform(Tensor key, int64_t stream, Tensor out) {
  Arguments args("draw_uniform", key);
  args.kernels().draw_uniform(args.key(key, stream), args.write(out, "out", {kAny}), out.numel());
}

void draw_normal(Tensor key, int64_t stream, Tensor out) {
  Arguments args("draw_normal", key);
  args.kernels().draw_normal(args.key(key, stream), args.write(out, "out", {kAny}), out.numel());
}

void draw_choices(Tensor key, int64_t stream, Tensor bounds, Tensor out) {
  Arguments args("draw_choices", key);
  args.require(bounds.numel() > 0, "bounds needs at least one value");
  args.kernels().draw_choices(args.key(key, stream), args.read<double>(bounds, "bounds", {kAny}), bounds.numel(),
                              args.write<int64_t>(out, "out", {kAny}), out.numel());
}

void draw_dirichlet(Tensor key, int64_t stream, double alpha, bool balanced, Tensor out) {
  Arguments args("draw_dirichlet", key);
  const Output theta = args.output(out, "out", kAny, kAny);
  args.require(alpha > 0 && theta.columns > 0, "alpha must be positive, and out needs at least one column");
  args.kernels().draw_dirichlet(args.key(key, stream), alpha, balanced, theta);
}

}  // namespace

#ifndef USE_CUDA
STABLE_TORCH_LIBRARY_FRAGMENT(octis_atm, m) {
  m.def("draw_uniform(Tensor key, int stream, Tensor(a!) out) -> ()");
  m.def("draw_normal(Tensor key, int stream, Tensor(a!) out) -> ()");
  m.def("draw_choices(Tensor key, int stream, Tensor bounds, Tensor(a!) out) -> ()");
  m.def("draw_dirichlet(Tensor key, int stream, float alpha, bool balanced, Tensor(a!) out) -> ()");
}
#endif

IMPLEMENT_ON_DEVICE(m) {
  m.impl("draw_uniform", TORCH_BOX(&draw_uniform));
  m.impl("draw_normal", TORCH_BOX(&draw_normal));
  m.impl("draw_choices", TORCH_BOX(&draw_choices));
  m.impl("draw_dirichlet", TORCH_BOX(&draw_dirichlet));
}

}  // namespace octis_atm
