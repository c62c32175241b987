// The CPU, as the operators see it.
#pragma once

#include <torch/csrc/stable/tensor.h>

#include "runtime.h"
#include "tape.h"

#define IMPLEMENT_ON_DEVICE(m) STABLE_TORCH_LIBRARY_IMPL(octis_atm, CPU, m)

namespace octis_atm {

struct Device {
  static constexpr bool kHostCanRead = true;

  explicit Device(const torch::stable::Tensor&) {}
  bool holds(const torch::stable::Tensor& tensor) const { return tensor.is_cpu(); }
  bool is_recording() const { return cpu::recording(); }
  const Kernels& kernels() const { return cpu::recording() ? cpu::recording_kernels : *cpu::active_variant().kernels; }
};

}  // namespace octis_atm
