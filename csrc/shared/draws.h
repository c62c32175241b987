// Random numbers as a function of their place, so that every device and thread count gives the same.
// octis_atm/ops/draws.py specifies them.

struct Stream {
  uint64_t start;

  PORTABLE explicit Stream(DrawKey key)
      : start(mix(mix(mix(key.seed_and_step[0]) + key.seed_and_step[1]) + key.stream)) {}

  // SplitMix64's output function.
  PORTABLE static uint64_t mix(uint64_t x) {
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9;
    x = (x ^ x >> 27) * 0x94D049BB133111EB;
    return x ^ x >> 31;
  }

  PORTABLE uint64_t bits(int64_t place) const { return mix(start + (place + 1) * uint64_t{0x9E3779B97F4A7C15}); }

  // Never 0 or 1.
  PORTABLE static float fraction(uint64_t bits) { return (static_cast<int32_t>(bits & 0x7FFFFF) + 0.5f) * 0x1p-23f; }

  PORTABLE float uniform(int64_t place) const { return fraction(bits(place)); }

  PORTABLE float normal(int64_t place) const {
    const uint64_t both = bits(place);
    return sqrtf(-2 * logf(fraction(both))) * cosf(6.2831853f * fraction(both >> 32));
  }

  // The first of `size` rising bounds that is above a uniform draw up to the last.
  PORTABLE int64_t choice(int64_t place, const double* bounds, int64_t size) const {
    const double target = (bits(place) >> 12) * 0x1p-52 * bounds[size - 1];
    int64_t first = 0;
    for (; size > 1; size -= size / 2) first += bounds[first + size / 2 - 1] <= target ? size / 2 : 0;
    return first;
  }

  // ln Gamma(α) + a constant, by Marsaglia and Tsang's method for α + 1.
  PORTABLE float log_gamma(int64_t element, float alpha) const {
    constexpr int kTries = 4;
    const int64_t place = element * (2 * kTries + 1);
    const float d = alpha + 2.0f / 3, c = 1 / sqrtf(9 * d);
    float log_v = 0;
    for (int attempt = 0; attempt < kTries; ++attempt) {
      const float x = normal(place + 2 * attempt), root = fmaxf(1 + c * x, 1e-10f), v = root * root * root;
      const float u = uniform(place + 2 * attempt + 1);
      log_v = logf(v);
      if (u < 1 - 0.0331f * x * x * x * x || logf(u) < x * x / 2 + d * (1 - v + log_v)) break;
    }
    return log_v + logf(uniform(place + 2 * kTries)) / alpha;
  }
};

// Swaps a row's largest draw with that of the topic whose turn it is.
PORTABLE inline void give_turn(DrawKey key, Output theta, int64_t row, int64_t largest) {
  float* shares = theta.data + row * theta.columns;
  const int64_t turn = (uint64_t(key.seed_and_step[1]) * theta.rows + row) % theta.columns;
  const float peak = shares[largest];
  shares[largest] = shares[turn];
  shares[turn] = peak;
}

// Never denormal.
PORTABLE inline float share_below(float draw, float peak) { return expf(fmaxf(draw - peak, -40)); }

// Turns a row of log_gamma draws into a row of theta, on one thread.
PORTABLE inline void finish_dirichlet(DrawKey key, bool balanced, Output theta, int64_t row) {
  float* shares = theta.data + row * theta.columns;
  int64_t largest = 0;
  for (int64_t k = 1; k < theta.columns; ++k) largest = shares[k] > shares[largest] ? k : largest;
  const float peak = shares[largest];
  if (balanced) give_turn(key, theta, row, largest);
  float total = 0;
  for (int64_t k = 0; k < theta.columns; ++k) total += shares[k] = share_below(shares[k], peak);
  for (int64_t k = 0; k < theta.columns; ++k) shares[k] /= total;
}
