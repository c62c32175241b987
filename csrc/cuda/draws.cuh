// Arrays of random numbers.

template <bool kNormal>
__global__ void draw_floats(DrawKey key, float* out, int64_t size) {
  const int64_t place = thread_place();
  if (place < size) out[place] = kNormal ? Stream(key).normal(place) : Stream(key).uniform(place);
}

void draw_uniform(DrawKey key, float* out, int64_t size) {
  launch(draw_floats<false>, divide_up(size, kThreads), key, out, size);
}

void draw_normal(DrawKey key, float* out, int64_t size) {
  launch(draw_floats<true>, divide_up(size, kThreads), key, out, size);
}

__global__ void draw_choices_kernel(DrawKey key, const double* bounds, int64_t num_bounds, int64_t* out, int64_t size) {
  const int64_t place = thread_place();
  if (place < size) out[place] = Stream(key).choice(place, bounds, num_bounds);
}

void draw_choices(DrawKey key, const double* bounds, int64_t num_bounds, int64_t* out, int64_t size) {
  launch(draw_choices_kernel, divide_up(size, kThreads), key, bounds, num_bounds, out, size);
}

__global__ void draw_dirichlet_kernel(DrawKey key, float alpha, bool balanced, Output theta) {
  const Stream stream(key);
  const int64_t first = blockIdx.x * theta.columns;
  for (int64_t at = first + threadIdx.x; at < first + theta.columns; at += kThreads) {
    theta.data[at] = stream.log_gamma(at, alpha);
  }
  __syncthreads();
  if (threadIdx.x == 0) finish_dirichlet(key, balanced, theta, blockIdx.x);
}

void draw_dirichlet(DrawKey key, float alpha, bool balanced, Output theta) {
  launch(draw_dirichlet_kernel, theta.rows, key, alpha, balanced, theta);
}
