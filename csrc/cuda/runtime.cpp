#include "runtime.h"

#include <torch/csrc/inductor/aoti_torch/c/shim.h>
#include <torch/csrc/stable/accelerator.h>
#include <torch/csrc/stable/c/shim.h>
#include <torch/csrc/stable/ops.h>

namespace octis_atm::cuda {

using torch::stable::accelerator::getCurrentDeviceIndex;

void* current_stream() {
  void* stream = nullptr;
  TORCH_ERROR_CODE_CHECK(aoti_torch_get_current_cuda_stream(getCurrentDeviceIndex(), &stream));
  return stream;
}

void* blas_handle() {
  void* handle = nullptr;
  TORCH_ERROR_CODE_CHECK(torch_get_current_cuda_blas_handle(&handle));
  return handle;
}

std::shared_ptr<void> allocate(int64_t bytes) {
  const torch::stable::Device device(torch::headeronly::DeviceType::CUDA, getCurrentDeviceIndex());
  const auto owner = std::make_shared<torch::stable::Tensor>(
      torch::stable::empty({bytes + 1}, torch::headeronly::ScalarType::Byte, std::nullopt, device));
  return {owner, owner->mutable_data_ptr()};
}

}  // namespace octis_atm::cuda
