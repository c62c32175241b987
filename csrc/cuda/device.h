// A GPU, as the operators see it.
#pragma once

#include <torch/csrc/stable/accelerator.h>
#include <torch/csrc/stable/tensor.h>

#include <stdexcept>

#include "runtime.h"

#define IMPLEMENT_ON_DEVICE(m) STABLE_TORCH_LIBRARY_IMPL(octis_atm, CUDA, m)

namespace octis_atm {

// Makes the tensor's GPU the current one while it lives.
class Device {
 public:
  static constexpr bool kHostCanRead = false;

  explicit Device(const torch::stable::Tensor& tensor) : index_(index_of(tensor)), guard_(index_) {
    cuda::set_device(index_);  // this library has a CUDA runtime of its own
  }

  bool holds(const torch::stable::Tensor& tensor) const {
    return tensor.is_cuda() && tensor.get_device_index() == index_;
  }

  bool is_recording() const { return false; }
  const Kernels& kernels() const { return cuda::kernels; }

 private:
  const int32_t index_;
  torch::stable::accelerator::DeviceGuard guard_;

  static int32_t index_of(const torch::stable::Tensor& tensor) {
    if (!tensor.is_cuda()) throw std::runtime_error("all tensors must be on one device");
    return tensor.get_device_index();
  }
};

}  // namespace octis_atm
