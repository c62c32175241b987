// Runs a grid on one CPU thread. Each CUDA thread is a fiber, which runs until it must wait for others.
#pragma once

#include <cstring>
#include <functional>

struct dim3 {
  unsigned x = 1;
};
inline dim3 threadIdx, blockIdx;

namespace emulation {

constexpr int kLanes = 32, kBytesOffered = 32;

// Reverses the order of blocks, warps and lanes, and puts the fence before an allocation and not after it.
// A kernel without races gives the same bits either way.
extern "C" bool backwards;

// Returns what went wrong, or null.
const char* run_grid(unsigned blocks, unsigned threads, const std::function<void()>& kernel);

// For the threads of a kernel. All that wait together must do so at one line of the source.
void wait_for_block(int line);
void wait_for_warp(int line);
[[noreturn]] void fail(const char* why);

inline int lane() { return threadIdx.x % kLanes; }

// What the running warp's lanes bring to their next meeting, and what they brought to the last.
inline char offered[kLanes][kBytesOffered], exchanged[kLanes][kBytesOffered];

// Waits for the warp, and returns a function from a lane to its value.
template <class T>
auto exchange(const T& value, int line) {
  static_assert(sizeof(T) <= kBytesOffered);
  std::memcpy(offered[lane()], &value, sizeof(T));
  wait_for_warp(line);
  return [](int source) {
    T theirs;
    std::memcpy(&theirs, exchanged[source], sizeof(T));
    return theirs;
  };
}

}  // namespace emulation
