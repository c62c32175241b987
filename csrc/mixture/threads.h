// Threads for a module that has no torch to borrow them from.
#pragma once

#include <algorithm>
#include <atomic>
#include <system_error>
#include <thread>
#include <vector>

#include "../cpu/instruction_sets.h"
#include "estimate.h"

namespace octis_atm::mixture {

// How many of `most` threads pay for starting, when each entry is read this many times.
inline int threads_worth_starting(const Entries& entries, int passes, int most) {
  constexpr int64_t kWorkForAThread = 1 << 20;
  const int64_t work = (entries.indptr[entries.rows] - entries.indptr[0] + 4 * entries.rows) * entries.width * passes;
  return std::clamp<int64_t>(work / kWorkForAThread, 1, std::max(1, most));
}

// Calls body(thread, first row, last row) over all the rows. The body must not throw.
template <class Body>
void each_run_of_rows(const Entries& entries, int threads, const Body& body) {
  const int64_t runs = 16 * threads, *indptr = entries.indptr, size = indptr[entries.rows] - indptr[0];
  const auto start = [&](int64_t run) -> int64_t {
    if (run == runs) return entries.rows;
    return std::lower_bound(indptr, indptr + entries.rows, indptr[0] + size * run / runs) - indptr;
  };
  std::atomic<int64_t> next = 0;
  const auto work = [&](int thread) {
    [[maybe_unused]] cpu::FlushDenormals flush;
    for (int64_t run; (run = next++) < runs;) body(thread, start(run), start(run + 1));
  };
  std::vector<std::thread> others;
  others.reserve(threads);
  try {
    for (int thread = 1; thread < threads; ++thread) others.emplace_back(work, thread);
  } catch (const std::system_error&) {
    // A container may limit threads. Those that did start take the rest.
  }
  work(0);
  for (std::thread& other : others) other.join();
}

}  // namespace octis_atm::mixture
