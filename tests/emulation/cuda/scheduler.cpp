// A warp runs as far ahead of the others as the barriers allow, and a lane as far as its warp's exchanges
// allow. So a missing barrier gives a wrong result in at least one of the two orders.

#include "scheduler.h"

#include <link.h>
#include <setjmp.h>
#include <signal.h>
#include <ucontext.h>

#include <span>

namespace emulation {

bool backwards = false;

namespace {

constexpr int kMostThreads = 256, kStackBytes = 1 << 16;

struct Stop {
  enum { kForWarp, kForBlock, kAtEnd } reason;
  int line;
  bool operator==(const Stop&) const = default;
};

// ucontext only gives a fiber its stack. _longjmp does the switching, since it makes no system call.
struct Fiber {
  jmp_buf start, paused;
  bool is_made, is_paused;
  Stop stop;
  char stack[kStackBytes];
} fibers[kMostThreads];

jmp_buf scheduler, launch;
const std::function<void()>* running_kernel;
const char* error;

void pause(Stop stop) {
  Fiber& fiber = fibers[threadIdx.x];
  fiber.stop = stop, fiber.is_paused = true;
  if (!_setjmp(fiber.paused)) _longjmp(scheduler, 1);
}

void run_fiber() {
  _setjmp(fibers[threadIdx.x].start);
  (*running_kernel)();
  pause({Stop::kAtEnd, 0});
}

Stop resume(unsigned thread) {
  Fiber& fiber = fibers[threadIdx.x = thread];
  if (_setjmp(scheduler)) return fiber.stop;
  if (fiber.is_made) _longjmp(fiber.is_paused ? fiber.paused : fiber.start, 1);
  ucontext_t context;
  getcontext(&context);
  context.uc_stack = {.ss_sp = fiber.stack, .ss_flags = 0, .ss_size = kStackBytes};
  makecontext(&context, run_fiber, 0);
  fiber.is_made = true;
  setcontext(&context);
  fail("a fiber did not start");
}

unsigned in_order(unsigned place, unsigned count) { return backwards ? count - 1 - place : place; }

// Runs each member in turn, and returns where they all stopped.
template <class Run>
Stop run_together(unsigned count, Run run) {
  const Stop first = run(in_order(0, count));
  for (unsigned place = 1; place < count; ++place) {
    if (run(in_order(place, count)) != first) fail("threads that must meet took different paths");
  }
  return first;
}

Stop run_warp(unsigned warp) {
  while (true) {
    const Stop stop = run_together(kLanes, [=](unsigned lane) { return resume(warp * kLanes + lane); });
    if (stop.reason != Stop::kForWarp) return stop;
    std::memcpy(exchanged, offered, sizeof offered);
  }
}

// This library's thread-local storage.
std::span<char> shared_memory() {
  static thread_local char inside;
  std::span<char> found(&inside, 1);
  dl_iterate_phdr(
      [](dl_phdr_info* library, size_t, void* result) {
        char* const start = static_cast<char*>(library->dlpi_tls_data);
        for (const auto& part : std::span(library->dlpi_phdr, library->dlpi_phnum)) {
          if (part.p_type != PT_TLS || !start || &inside < start || &inside >= start + part.p_memsz) continue;
          *static_cast<std::span<char>*>(result) = {start, part.p_memsz};
        }
        return 0;
      },
      &found);
  if (found.size() == 1) fail("the shared memory was not found");
  return found;
}

void run_blocks(unsigned blocks, unsigned threads) {
  if (blocks == 0 || threads == 0 || threads > kMostThreads || threads % kLanes) fail("an unsupported launch");
  const std::span<char> shared = shared_memory();
  for (unsigned place = 0; place < blocks; ++place) {
    blockIdx.x = in_order(place, blocks);
    std::memset(shared.data(), 0xFF, shared.size());
    for (Fiber& fiber : std::span(fibers, threads)) fiber.is_paused = false;
    while (run_together(threads / kLanes, run_warp).reason != Stop::kAtEnd) {
    }
  }
}

// While it lives, the signal fails the launch and does not end the process.
struct Trap {
  const int signal;
  struct sigaction before;

  Trap(int signal, void (*handler)(int)) : signal(signal) {
    struct sigaction action {};
    action.sa_handler = handler, action.sa_flags = SA_NODEFER;
    sigaction(signal, &action, &before);
  }
  ~Trap() { sigaction(signal, &before, nullptr); }
};

}  // namespace

void wait_for_block(int line) { pause({Stop::kForBlock, line}); }
void wait_for_warp(int line) { pause({Stop::kForWarp, line}); }

void fail(const char* why) {
  error = why;
  _longjmp(launch, 1);
}

const char* run_grid(unsigned blocks, unsigned threads, const std::function<void()>& kernel) {
  const Trap fence(SIGSEGV, [](int) { fail("an illegal memory access"); });
  const Trap assertion(SIGABRT, [](int) { fail("a device assertion failed"); });
  running_kernel = &kernel, error = nullptr;
  if (!_setjmp(launch)) run_blocks(blocks, threads);
  return error;
}

}  // namespace emulation
