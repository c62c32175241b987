// Which of the instruction sets that setup.py compiles for this CPU can run.
#pragma once

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace octis_atm::cpu {

#if defined(__x86_64__)
inline bool has_avx2() { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"); }
inline bool has_avx512() { return has_avx2() && __builtin_cpu_supports("avx512f"); }
#endif

// Products of tiny probabilities are denormal, which costs x86 cores a microcode trap each.
struct FlushDenormals {
#if defined(__x86_64__)
  static constexpr unsigned kFlushResultsAndInputs = 0x8040;
  const unsigned saved = _mm_getcsr();
  FlushDenormals() { _mm_setcsr(saved | kFlushResultsAndInputs); }
  ~FlushDenormals() { _mm_setcsr(saved); }
#endif
};

}  // namespace octis_atm::cpu
