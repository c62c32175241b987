#include "tape.h"

#include "runtime.h"

namespace octis_atm::cpu {
namespace {

template <auto member, class... Arguments>
void run_and_record(Arguments... arguments) {
  const auto kernel = active_variant().kernels->*member;
  kernel(arguments...);
  recording()->calls.push_back([=] { kernel(arguments...); });
}

}  // namespace

Tape*& recording() {
  thread_local Tape* tape = nullptr;
  return tape;
}

#define RECORDED(name) run_and_record<&Kernels::name>,
const Kernels recording_kernels = {OCTIS_ATM_EACH_KERNEL(RECORDED)};

void play_together(const std::vector<const Tape*>& tapes) {
  // A thread with a tape of its own never waits for another, but only equal shares keep all of them busy.
  const int64_t threads = thread_count(), together = tapes.size() - tapes.size() % threads;
  run_parallel(
      together, 1,
      [](int64_t begin, int64_t end, const void* context) {
        for (int64_t at = begin; at < end; ++at) static_cast<const Tape* const*>(context)[at]->play();
      },
      tapes.data());
  for (size_t at = together; at < tapes.size(); ++at) tapes[at]->play();
}

}  // namespace octis_atm::cpu
