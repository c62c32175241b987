// The gradient penalty and the critic's gradient. The names are those of docs/operators.md.

constexpr int64_t kCriticRowsInABlock = 64;

struct CriticWork {
  CriticHead head;
  float *u, *pull;  // (m, H): U, and c ⊙ s(â) ⊙ (U G)
  float *c, *miss;  // (m,): c, and (n − 1)²

  __device__ float slope(float activation) const { return activation > 0 ? 1 : head.leak; }

  __device__ float slope_between(int64_t row, int64_t unit) const {
    const int64_t width = head.real.columns;
    const float real = head.real.data[row % head.real.rows * width + unit] + head.bias[unit];
    const float fake = head.fake.data[row * width + unit] + head.bias[unit];
    return slope(head.epsilon[row] * real + (1 - head.epsilon[row]) * fake);
  }
};

// Sums over some rows, for one hidden unit.
struct UnitSums {
  float real_output, fake_output, real_active, fake_active, pull;
};

// One block for each interpolated document.
__global__ void critic_penalty(CriticWork work) {
  const CriticHead& head = work.head;
  const int64_t row = blockIdx.x, width = head.real.columns;
  float *u = work.u + row * width, *pull = work.pull + row * width;
  for (int64_t unit = threadIdx.x; unit < width; unit += kThreads) {
    u[unit] = work.slope_between(row, unit) * head.weight[unit];
  }
  __syncthreads();
  float square = 0;
  for (int64_t unit = threadIdx.x; unit < width; unit += kThreads) {
    float ug = 0;
#pragma unroll 8
    for (int64_t other = 0; other < width; ++other) ug += u[other] * head.gram[other * width + unit];
    square += u[unit] * ug;
    pull[unit] = work.slope_between(row, unit) * ug;
  }
  const float norm = sqrtf(fmaxf(block_sum(square), 0));
  const float c = norm > 0 ? 2 * head.penalty * (norm - 1) / (head.fake.rows * norm) : 0;
  for (int64_t unit = threadIdx.x; unit < width; unit += kThreads) pull[unit] *= c;
  if (threadIdx.x == 0) work.c[row] = c, work.miss[row] = (norm - 1) * (norm - 1);
}

// One block for each row of the map and each warp's width of it; the warps share the documents.
__global__ void critic_penalty_map(CriticWork work) {
  const int64_t width = work.head.real.columns, tiles = divide_up(width, kWarp);
  const int64_t left = blockIdx.x / tiles, right = blockIdx.x % tiles * kWarp + lane();
  float total = 0;
  if (right < width) {
#pragma unroll 8
    for (int64_t row = warp(); row < work.head.fake.rows; row += kWarps) {
      total += work.u[row * width + left] * work.c[row] * work.u[row * width + right];
    }
  }
  total = sum_across_warps(total);
  if (right < width && warp() == 0) work.head.penalty_map[left * width + right] = total;
}

// Writes both batches' gradients, and parts (groups of rows, H).
__global__ void critic_rows(CriticWork work, UnitSums* parts) {
  const CriticHead& head = work.head;
  const int64_t width = head.real.columns, tiles = divide_up(width, kWarp);
  const int64_t group = blockIdx.x / tiles, unit = blockIdx.x % tiles * kWarp + lane();
  UnitSums sums{};
  const auto visit = [&](Input batch, int64_t row, float sign, float* grad, float& output, float& active) {
    if (row >= batch.rows) return;
    const float activation = batch.data[row * width + unit] + head.bias[unit], slope = work.slope(activation);
    grad[row * width + unit] = sign * slope * head.weight[unit] / batch.rows;
    output += slope * activation;
    active += activation > 0;
  };
  for (int64_t i = warp(); unit < width && i < kCriticRowsInABlock; i += kWarps) {
    const int64_t row = group * kCriticRowsInABlock + i;
    visit(head.real, row, -1, head.real_grad, sums.real_output, sums.real_active);
    visit(head.fake, row, 1, head.fake_grad, sums.fake_output, sums.fake_active);
    if (row < head.fake.rows) sums.pull += work.pull[row * width + unit];
  }
  sums = {sum_across_warps(sums.real_output), sum_across_warps(sums.fake_output), sum_across_warps(sums.real_active),
          sum_across_warps(sums.fake_active), sum_across_warps(sums.pull)};
  if (unit < width && warp() == 0) parts[group * width + unit] = sums;
}

// One block.
__global__ void critic_totals(CriticWork work, const UnitSums* parts, int64_t groups) {
  const CriticHead& head = work.head;
  const int64_t width = head.real.columns, reals = head.real.rows, fakes = head.fake.rows;
  float distance = 0, miss = 0;
  for (int64_t unit = threadIdx.x; unit < width; unit += kThreads) {
    UnitSums sums{};
    for (int64_t group = 0; group < groups; ++group) {
      const UnitSums part = parts[group * width + unit];
      sums = {sums.real_output + part.real_output, sums.fake_output + part.fake_output,
              sums.real_active + part.real_active, sums.fake_active + part.fake_active, sums.pull + part.pull};
    }
    const float gap = sums.fake_output / fakes - sums.real_output / reals;
    head.bias_grad[unit] = (1 - head.leak) * (sums.fake_active / fakes - sums.real_active / reals) * head.weight[unit];
    head.weight_grad[unit] = gap + sums.pull;
    distance -= gap * head.weight[unit];
  }
  for (int64_t row = threadIdx.x; row < fakes; row += kThreads) miss += work.miss[row];
  distance = block_sum(distance), miss = block_sum(miss);
  if (threadIdx.x == 0) head.losses[0] = distance, head.losses[1] = miss / fakes;
}

void critic_head(CriticHead head) {
  const int64_t width = head.real.columns, fakes = head.fake.rows, tiles = divide_up(width, kWarp);
  const int64_t groups = divide_up(fakes > head.real.rows ? fakes : head.real.rows, kCriticRowsInABlock);
  const Scratch<float> u(fakes * width), pull(fakes * width), c(fakes), miss(fakes);
  const Scratch<UnitSums> parts(groups * width);
  const CriticWork work{head, u.data, pull.data, c.data, miss.data};
  launch(critic_penalty, fakes, work);
  launch(critic_penalty_map, width * tiles, work);
  launch(critic_rows, groups * tiles, work, parts.data);
  launch(critic_totals, 1, work, parts.data, groups);
}
