// The part of the CPU back end that is compiled once: threads and the choice of instruction set.
#pragma once

#include "../kernels.h"

namespace octis_atm::cpu {

using RangeFunction = void (*)(int64_t begin, int64_t end, const void* context);

// Runs `function` over [0, count) on torch's pool, with denormals flushed to zero.
void run_parallel(int64_t count, int64_t grain, RangeFunction function, const void* context);
int64_t thread_count();

// 64-byte aligned, for std::free. Throws when memory runs out.
void* allocate(int64_t bytes);

struct Variant {
  const char* name;
  const Kernels* kernels;
};

// What this CPU can run, slowest first, ended by a null name.
const Variant* supported_variants();
const Variant& active_variant();
void select_variant(const char* name);

extern const Kernels baseline_kernels, avx2_kernels, avx512_kernels;

}  // namespace octis_atm::cpu
