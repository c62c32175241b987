// Adam, in one pass over the parameter and its two moments.

struct AdamUpdate {
  AdamStep state;
  AdamRule rule;

  explicit AdamUpdate(AdamStep step) : state(step), rule(AdamRule::of(step)) {}

  // Updates `size` parameters, starting at `offset`.
  void operator()(const float* __restrict grad, int64_t offset, int64_t size) const {
    const AdamRule update = rule;  // a local copy cannot alias the arrays
    float* __restrict parameter = state.parameter + offset;
    float* __restrict mean = state.mean + offset;
    float* __restrict square = state.square + offset;
    for (int64_t i = 0; i < size; ++i) update(grad[i], parameter[i], mean[i], square[i]);
  }
};

void adam(const float* grad, int64_t size, AdamStep step) {
  constexpr int64_t kChunk = 4096;
  const AdamUpdate update(step);
  parallel_each(divide_up(size, kChunk), kChunk, [&](int64_t chunk) {
    update(grad + chunk * kChunk, chunk * kChunk, smaller(kChunk, size - chunk * kChunk));
  });
}
