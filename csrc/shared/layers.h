// The small steps of an ATM iteration, for one unit of a layer. A `team` takes the batch's rows in turns:
// a member starts at row `team.first` and steps by `team.size`, and `team.sum` adds up the members' values.

template <class Team>
PORTABLE void normalize_unit(const NormalizedLayer& layer, int64_t unit, Team team) {
  const int64_t rows = layer.activation.rows, width = layer.activation.columns;
  const int64_t first = team.first * width + unit, step = team.size * width, end = rows * width;
  const float bias = layer.bias[unit], scale = layer.scale[unit], shift = layer.shift[unit];
  float* const activation = layer.activation.data;
  float total = 0, squares = 0;
  for (int64_t at = first; at < end; at += step) {
    const float input = activation[at] + bias;
    total += activation[at] = input > 0 ? input : layer.leak * input;
  }
  const float mean = team.sum(total) / rows;
  for (int64_t at = first; at < end; at += step) squares += (activation[at] - mean) * (activation[at] - mean);
  squares = team.sum(squares);
  const float inverse_deviation = 1 / sqrtf(squares / rows + layer.epsilon);
  for (int64_t at = first; at < end; at += step) {
    const float normalized = layer.normalized[at] = (activation[at] - mean) * inverse_deviation;
    layer.hidden[at] = normalized * scale + shift;
  }
  if (team.first > 0) return;
  const float unbiased = squares / (rows > 1 ? rows - 1 : 1);
  layer.running_mean[unit] += layer.momentum * (mean - layer.running_mean[unit]);
  layer.running_variance[unit] += layer.momentum * (unbiased - layer.running_variance[unit]);
  layer.inverse_deviation[unit] = inverse_deviation;
}

template <class Team>
PORTABLE void normalize_unit_backward(const NormalizedLayerGrad& layer, int64_t unit, Team team) {
  const int64_t rows = layer.grad.rows, width = layer.grad.columns;
  const int64_t first = team.first * width + unit, step = team.size * width, end = rows * width;
  const float factor = layer.scale[unit] * layer.inverse_deviation[unit];
  float* const grad = layer.grad.data;
  float scale_grad = 0, shift_grad = 0, bias_grad = 0;
  for (int64_t at = first; at < end; at += step) {
    scale_grad += grad[at] * layer.normalized[at];
    shift_grad += grad[at];
  }
  scale_grad = team.sum(scale_grad), shift_grad = team.sum(shift_grad);
  for (int64_t at = first; at < end; at += step) {
    const float own = (grad[at] - (layer.normalized[at] * scale_grad + shift_grad) / rows) * factor;
    bias_grad += grad[at] = layer.activation[at] > 0 ? own : layer.leak * own;
  }
  bias_grad = team.sum(bias_grad);
  if (team.first > 0) return;
  layer.bias_grad[unit] = bias_grad;
  layer.scale_grad[unit] = scale_grad;
  layer.shift_grad[unit] = shift_grad;
}

// Writes one entry's gradient, and returns its part of the loss.
PORTABLE inline float judge_entry(const GeneratorLoss& job, int64_t at, int64_t unit) {
  const float activation = job.fake.data[at] + job.bias[unit];
  const float grad = job.grad[at] = (activation > 0 ? 1 : job.leak) * (job.weight[unit] / -job.fake.rows);
  return grad * activation;
}
