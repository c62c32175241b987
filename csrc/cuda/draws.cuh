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

// One block for each row. The steps are those of finish_dirichlet, shared among the threads.
__global__ void draw_dirichlet_kernel(DrawKey key, float alpha, bool balanced, Output theta) {
  const Stream stream(key);
  const int64_t first = blockIdx.x * theta.columns;
  float* shares = theta.data + first;
  float peak = -INFINITY, total = 0;
  for (int64_t k = threadIdx.x; k < theta.columns; k += kThreads) {
    peak = fmaxf(peak, shares[k] = stream.log_gamma(first + k, alpha));
  }
  peak = join_block(peak, Largest{});
  if (balanced) {
    int64_t largest = theta.columns - 1;
    for (int64_t k = threadIdx.x; k < largest; k += kThreads) largest = shares[k] == peak ? k : largest;
    largest = join_block(largest, Earliest{});
    if (threadIdx.x == 0) give_turn(key, theta, blockIdx.x, largest);
    __syncthreads();
  }
  for (int64_t k = threadIdx.x; k < theta.columns; k += kThreads) total += shares[k] = share_below(shares[k], peak);
  total = block_sum(total);
  for (int64_t k = threadIdx.x; k < theta.columns; k += kThreads) shares[k] /= total;
}

void draw_dirichlet(DrawKey key, float alpha, bool balanced, Output theta) {
  launch(draw_dirichlet_kernel, theta.rows, key, alpha, balanced, theta);
}
