// Arrays of random numbers.

void draw_uniform(DrawKey key, float* out, int64_t size) {
  const Stream stream(key);
  parallel_each(size, 2, [=](int64_t place) { out[place] = stream.uniform(place); });
}

void draw_normal(DrawKey key, float* out, int64_t size) {
  const Stream stream(key);
  parallel_each(size, 32, [=](int64_t place) { out[place] = stream.normal(place); });
}

void draw_choices(DrawKey key, const double* bounds, int64_t num_bounds, int64_t* out, int64_t size) {
  const Stream stream(key);
  parallel_each(size, 64, [=](int64_t place) { out[place] = stream.choice(place, bounds, num_bounds); });
}

void draw_dirichlet(DrawKey key, float alpha, bool balanced, Output theta) {
  const Stream stream(key);
  parallel_each(theta.rows, 64 * theta.columns, [=](int64_t row) {
    for (int64_t at = row * theta.columns; at < (row + 1) * theta.columns; ++at) {
      theta.data[at] = stream.log_gamma(at, alpha);
    }
    finish_dirichlet(key, balanced, theta, row);
  });
}
