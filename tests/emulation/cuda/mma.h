// Tensor cores, for TF32 operands. As on a GPU, each lane holds only a part of a fragment.
#pragma once

#include <bit>
#include <cstdint>
#include <type_traits>

#include "scheduler.h"

namespace nvcuda::wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major };
namespace precision {
struct tf32;
}

// Tensor cores ignore the last 13 bits.
inline float truncated(float value) { return std::bit_cast<float>(std::bit_cast<uint32_t>(value) & ~0x1FFFu); }
inline float __float_to_tf32(float value) {
  return truncated(std::bit_cast<float>(std::bit_cast<uint32_t>(value) + 0x1000));
}

// The lanes hold the elements in turn, row by row.
template <class Use, int kM, int kN, int kK, class Type, class Layout = row_major>
struct fragment {
  static_assert(kM == 16 && kN == 16 && kK == 8);
  static constexpr int kRows = std::is_same_v<Use, matrix_b> ? kK : kM;
  static constexpr int kColumns = std::is_same_v<Use, matrix_a> ? kK : kN;
  static constexpr int num_elements = kRows * kColumns / emulation::kLanes;
  float x[num_elements];

  static int row(int i) { return (emulation::lane() * num_elements + i) / kColumns; }
  static int column(int i) { return (emulation::lane() * num_elements + i) % kColumns; }
  static int offset(int i, int stride) {
    return std::is_same_v<Layout, row_major> ? row(i) * stride + column(i) : column(i) * stride + row(i);
  }
};

inline void check_access(const float* corner, int stride, int line) {
  if (reinterpret_cast<uintptr_t>(corner) % 32 || stride % 4) emulation::fail("a misaligned fragment");
  if (emulation::exchange(corner, line)(0) != corner) emulation::fail("the lanes name different fragments");
}

template <class Fragment>
void fill_fragment(Fragment& fragment, float value) {
  for (float& element : fragment.x) element = value;
}

template <class Fragment>
void load_matrix_sync(Fragment& fragment, const float* corner, int stride, int line = __builtin_LINE()) {
  check_access(corner, stride, line);
  for (int i = 0; i < fragment.num_elements; ++i) fragment.x[i] = corner[fragment.offset(i, stride)];
}

template <class Fragment>
void store_matrix_sync(float* corner, const Fragment& fragment, int stride, layout_t, int line = __builtin_LINE()) {
  check_access(corner, stride, line);
  for (int i = 0; i < fragment.num_elements; ++i) corner[fragment.offset(i, stride)] = fragment.x[i];
}

template <class Sum, class A, class B>
void mma_sync(Sum& out, const A& a, const B& b, const Sum& start, int line = __builtin_LINE()) {
  struct Operands {
    A a;
    B b;
  };
  const auto of_lane = emulation::exchange(Operands{a, b}, line);
  for (int i = 0; i < out.num_elements; ++i) {
    float total = start.x[i];
    for (int k = 0; k < A::kColumns; ++k) {
      const int in_a = out.row(i) * A::kColumns + k, in_b = k * B::kColumns + out.column(i);
      total += truncated(of_lane(in_a / A::num_elements).a.x[in_a % A::num_elements]) *
               truncated(of_lane(in_b / B::num_elements).b.x[in_b % B::num_elements]);
    }
    out.x[i] = total;
  }
}

}  // namespace nvcuda::wmma
