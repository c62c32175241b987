// Adam, in one pass over the parameter and its two moments.

struct AdamUpdate {
  AdamStep state;
  float beta1, beta2, rest1, rest2, epsilon, l2, keep, step_size, root_correction;

  explicit AdamUpdate(AdamStep step)
      : state(step),
        beta1(step.beta1),
        beta2(step.beta2),
        rest1(1 - step.beta1),
        rest2(1 - step.beta2),
        epsilon(step.epsilon),
        l2(step.l2) {
    const double steps = step.clock[0], rate = step.rate * step.clock[1];
    keep = 1 - rate * step.decay;
    step_size = rate / (1 - pow(step.beta1, steps));
    root_correction = 1 / sqrt(1 - pow(step.beta2, steps));
  }

  // Updates `size` parameters, starting at `offset`.
  void operator()(const float* __restrict grad, int64_t offset, int64_t size) const {
    const AdamUpdate c = *this;  // a local copy cannot alias the arrays
    float* __restrict parameter = state.parameter + offset;
    float* __restrict mean = state.mean + offset;
    float* __restrict square = state.square + offset;
    for (int64_t i = 0; i < size; ++i) {
      const float g = grad[i] + c.l2 * parameter[i];
      const float m = mean[i] = c.beta1 * mean[i] + c.rest1 * g;
      const float v = square[i] = c.beta2 * square[i] + c.rest2 * g * g;
      parameter[i] = c.keep * parameter[i] - c.step_size * m / (sqrtf(v) * c.root_correction + c.epsilon);
    }
  }
};

void adam(const float* grad, int64_t size, AdamStep step) {
  constexpr int64_t kChunk = 4096;
  const AdamUpdate update(step);
  parallel_each(divide_up(size, kChunk), kChunk, [&](int64_t chunk) {
    update(grad + chunk * kChunk, chunk * kChunk, smaller(kChunk, size - chunk * kChunk));
  });
}
