// The kernels that a training step called, to call again without Python: a CUDA graph, for the CPU.
#pragma once

#include <functional>
#include <vector>

#include "../kernels.h"

namespace octis_atm::cpu {

// It holds plain pointers, so its owner must keep every tensor of the step alive.
struct Tape {
  std::vector<std::function<void()>> calls;

  void play() const {
    for (const auto& call : calls) call();
  }
};

// The tape that this thread is recording to, or null.
Tape*& recording();

// These run the active kernels, and add each call to that tape.
extern const Kernels recording_kernels;

// The tapes must be independent.
void play_together(const std::vector<const Tape*>& tapes);

}  // namespace octis_atm::cpu
