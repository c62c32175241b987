// The small steps of an ATM iteration.

struct Alone {
  int first = 0, size = 1;
  float sum(float value) const { return value; }
};

void normalized_layer(NormalizedLayer layer) {
  for (int64_t unit = 0; unit < layer.activation.columns; ++unit) normalize_unit(layer, unit, Alone{});
}

void normalized_layer_backward(NormalizedLayerGrad layer) {
  for (int64_t unit = 0; unit < layer.grad.columns; ++unit) normalize_unit_backward(layer, unit, Alone{});
}

void generator_loss(GeneratorLoss job) {
  double total = 0;
  for (int64_t row = 0, width = job.fake.columns; row < job.fake.rows; ++row) {
    for (int64_t unit = 0; unit < width; ++unit) total += judge_entry(job, row * width + unit, unit);
  }
  *job.loss = total;
}

void count_step(float* clock) { clock[0] += 1; }
