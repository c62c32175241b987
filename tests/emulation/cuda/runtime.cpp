// What torch gives the kernels. Memory starts as NaN, and lies against a fence that faults when it is touched.

#include <cuda/runtime.h>
#include <sys/mman.h>

#include <algorithm>
#include <new>

#include "scheduler.h"

namespace {

constexpr int64_t kFence = 1 << 16;  // a whole number of pages

int64_t rounded_up(int64_t bytes) { return (bytes + kFence - 1) / kFence * kFence; }

}  // namespace

extern "C" {

int64_t largest_scratch = 0;

void* fenced_allocate(int64_t bytes) {
  const int64_t room = rounded_up(bytes);
  void* const mapped = mmap(nullptr, room + 2 * kFence, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  char* const first = static_cast<char*>(mapped) + kFence;
  mprotect(first, room, PROT_READ | PROT_WRITE);
  return std::memset(emulation::backwards ? first : first + room - bytes, 0xFF, bytes);
}

void fenced_free(char* data, int64_t bytes, bool was_backwards) {
  const int64_t room = rounded_up(bytes);
  munmap((was_backwards ? data : data + bytes - room) - kFence, room + 2 * kFence);
}

}  // extern "C"

namespace octis_atm::cuda {

void* current_stream() { return nullptr; }
void* blas_handle() { return nullptr; }

std::shared_ptr<void> allocate(int64_t bytes) {
  largest_scratch = std::max(largest_scratch, bytes);
  const auto release = [=](char* data) { fenced_free(data, bytes, emulation::backwards); };
  return {static_cast<char*>(fenced_allocate(bytes)), release};
}

}  // namespace octis_atm::cuda
