#include "runtime.h"

#include <torch/csrc/stable/ops.h>

#include <atomic>
#include <cstdlib>
#include <new>
#include <stdexcept>
#include <string>
#include <vector>

#include "instruction_sets.h"

namespace octis_atm::cpu {
namespace {

std::vector<Variant> detect_variants() {
  std::vector<Variant> variants{{"baseline", &baseline_kernels}};
#if defined(__x86_64__)
  if (has_avx2()) variants.push_back({"avx2", &avx2_kernels});
  if (has_avx512()) variants.push_back({"avx512", &avx512_kernels});
#endif
  variants.push_back({nullptr, nullptr});
  return variants;
}

const std::vector<Variant>& variants() {
  static const std::vector<Variant> detected = detect_variants();
  return detected;
}

std::atomic<const Variant*>& active() {
  static std::atomic<const Variant*> variant{&variants()[variants().size() - 2]};
  return variant;
}

}  // namespace

void run_parallel(int64_t count, int64_t grain, RangeFunction function, const void* context) {
  torch::stable::parallel_for(0, count, grain, [&](int64_t begin, int64_t end) {
    [[maybe_unused]] FlushDenormals flush;
    function(begin, end, context);
  });
}

int64_t thread_count() { return torch::stable::get_num_threads(); }

void* allocate(int64_t bytes) {
  void* memory = std::aligned_alloc(64, (bytes / 64 + 1) * 64);
  if (!memory) throw std::bad_alloc();
  return memory;
}

const Variant* supported_variants() { return variants().data(); }

const Variant& active_variant() { return *active(); }

void select_variant(const char* name) {
  for (const Variant* variant = supported_variants(); variant->name; ++variant) {
    if (std::string(name) == variant->name) {
      active() = variant;
      return;
    }
  }
  throw std::invalid_argument(std::string("this CPU has no kernels named '") + name + "'");
}

}  // namespace octis_atm::cpu
