#include "runtime.h"

#include <torch/csrc/inductor/aoti_torch/c/shim.h>
#include <torch/csrc/stable/accelerator.h>
#include <torch/csrc/stable/library.h>
#include <torch/csrc/stable/ops.h>

#include <atomic>

namespace octis_atm::cuda {
namespace {

using torch::stable::accelerator::getCurrentDeviceIndex;

std::atomic<bool> tf32{false};

void allow_tf32(bool allowed) { tf32 = allowed; }

}  // namespace

void* current_stream() {
  void* stream = nullptr;
  TORCH_ERROR_CODE_CHECK(aoti_torch_get_current_cuda_stream(getCurrentDeviceIndex(), &stream));
  return stream;
}

std::shared_ptr<void> allocate(int64_t bytes) {
  const torch::stable::Device device(torch::headeronly::DeviceType::CUDA, getCurrentDeviceIndex());
  const auto owner = std::make_shared<torch::stable::Tensor>(
      torch::stable::empty({bytes + 1}, torch::headeronly::ScalarType::Byte, std::nullopt, device));
  return {owner, owner->mutable_data_ptr()};
}

bool allows_tf32() { return tf32; }

STABLE_TORCH_LIBRARY_FRAGMENT(octis_atm_cuda, m) { m.def("allow_tf32(bool allowed) -> ()"); }
STABLE_TORCH_LIBRARY_IMPL(octis_atm_cuda, CompositeExplicitAutograd, m) {
  m.impl("allow_tf32", TORCH_BOX(&allow_tf32));
}

}  // namespace octis_atm::cuda
