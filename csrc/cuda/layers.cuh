// The small steps of an ATM iteration. A warp takes a unit.

struct WholeWarp {
  int first, size = kWarp;
  __device__ float sum(float value) const { return warp_sum(value); }
};

__global__ void normalized_layer_kernel(NormalizedLayer layer) {
  if (warp_place() < layer.activation.columns) normalize_unit(layer, warp_place(), WholeWarp{lane()});
}

void normalized_layer(NormalizedLayer layer) {
  launch(normalized_layer_kernel, divide_up(layer.activation.columns, kWarps), layer);
}

__global__ void normalized_layer_backward_kernel(NormalizedLayerGrad layer) {
  if (warp_place() < layer.grad.columns) normalize_unit_backward(layer, warp_place(), WholeWarp{lane()});
}

void normalized_layer_backward(NormalizedLayerGrad layer) {
  launch(normalized_layer_backward_kernel, divide_up(layer.grad.columns, kWarps), layer);
}

__global__ void judge_rows_kernel(GeneratorLoss job, float* row_losses) {
  const int64_t row = warp_place(), width = job.fake.columns;
  if (row >= job.fake.rows) return;
  float total = 0;
  for (int64_t unit = lane(); unit < width; unit += kWarp) total += judge_entry(job, row * width + unit, unit);
  total = warp_sum(total);
  if (lane() == 0) row_losses[row] = total;
}

__global__ void add_losses_kernel(const float* row_losses, int64_t rows, float* loss) {
  float total = 0;
  for (int64_t row = threadIdx.x; row < rows; row += kThreads) total += row_losses[row];
  total = block_sum(total);
  if (threadIdx.x == 0) *loss = total;
}

void generator_loss(GeneratorLoss job) {
  const Scratch<float> row_losses(job.fake.rows);
  launch(judge_rows_kernel, divide_up(job.fake.rows, kWarps), job, row_losses.data);
  launch(add_losses_kernel, 1, row_losses.data, job.fake.rows, job.loss);
}

__global__ void copy_kernel(StridedInput source, float* target) {
  const int64_t at = thread_place(), row = at / source.columns, column = at % source.columns;
  if (row < source.rows) target[at] = source.data[row * source.row_stride + column * source.column_stride];
}

void copy(StridedInput source, float* target) {
  launch(copy_kernel, divide_up(source.rows * source.columns, kThreads), source, target);
}

__global__ void count_step_kernel(float* clock) {
  if (threadIdx.x == 0) clock[0] += 1;
}

void count_step(float* clock) { launch(count_step_kernel, 1, clock); }
