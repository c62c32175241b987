// The small steps of an ATM iteration. Vectors run along the units, so each sum is over the batch, in order.

void normalized_layer(NormalizedLayer layer) {
  const int64_t size = layer.activation.rows, width = layer.activation.columns;
  parallel_each(divide_up(width, kLanes), 4 * size, [&](int64_t vector) {
    const int64_t first = vector * kLanes, end = size * width;
    const int lanes = smaller(kLanes, width - first);
    const auto of_units = [&](const float* values) { return load(values + first, lanes); };
    float* const activation = layer.activation.data;
    Vec mean{}, variance{};
    for (int64_t at = first; at < end; at += width) {
      const Vec input = load(activation + at, lanes) + of_units(layer.bias);
      const Vec output = input > 0 ? input : layer.leak * input;
      store(activation + at, output, lanes);
      mean += output;
    }
    mean /= float(size);
    for (int64_t at = first; at < end; at += width) {
      const Vec centered = load(activation + at, lanes) - mean;
      variance += centered * centered;
    }
    const auto follow = [&](float* running, Vec value) {
      store(running + first, of_units(running) + layer.momentum * (value - of_units(running)), lanes);
    };
    follow(layer.running_mean, mean);
    follow(layer.running_variance, variance / float(larger(1, size - 1)));
    Vec inverse;
    for (int lane = 0; lane < kLanes; ++lane) inverse[lane] = 1 / sqrtf(variance[lane] / size + layer.epsilon);
    store(layer.inverse_deviation + first, inverse, lanes);
    for (int64_t at = first; at < end; at += width) {
      const Vec normalized = (load(activation + at, lanes) - mean) * inverse;
      store(layer.normalized + at, normalized, lanes);
      store(layer.hidden + at, normalized * of_units(layer.scale) + of_units(layer.shift), lanes);
    }
  });
}

void normalized_layer_backward(NormalizedLayerGrad layer) {
  const int64_t size = layer.grad.rows, width = layer.grad.columns;
  parallel_each(divide_up(width, kLanes), 4 * size, [&](int64_t vector) {
    const int64_t first = vector * kLanes, end = size * width;
    const int lanes = smaller(kLanes, width - first);
    const Vec factor = load(layer.scale + first, lanes) * load(layer.inverse_deviation + first, lanes);
    float* const grad = layer.grad.data;
    Vec scale_grad{}, shift_grad{}, bias_grad{};
    for (int64_t at = first; at < end; at += width) {
      scale_grad += load(grad + at, lanes) * load(layer.normalized + at, lanes);
      shift_grad += load(grad + at, lanes);
    }
    for (int64_t at = first; at < end; at += width) {
      const Vec shared = (load(layer.normalized + at, lanes) * scale_grad + shift_grad) / float(size);
      const Vec own = (load(grad + at, lanes) - shared) * factor;
      const Vec input_grad = load(layer.activation + at, lanes) > 0 ? own : layer.leak * own;
      store(grad + at, input_grad, lanes);
      bias_grad += input_grad;
    }
    store(layer.bias_grad + first, bias_grad, lanes);
    store(layer.scale_grad + first, scale_grad, lanes);
    store(layer.shift_grad + first, shift_grad, lanes);
  });
}

void generator_loss(Input fake, const float* bias, const float* weight, float leak, float* grad, float* loss) {
  float total = 0;
  each_vector(fake.columns, [&](int64_t first, int lanes) {
    const Vec active = load(weight + first, lanes) / float(-fake.rows);
    Vec sum{};
    for (int64_t at = first; at < fake.rows * fake.columns; at += fake.columns) {
      const Vec activation = load(fake.data + at, lanes) + load(bias + first, lanes);
      const Vec slope = activation > 0 ? active : leak * active;
      store(grad + at, slope, lanes);
      sum += slope * activation;
    }
    total += sum_lanes(sum);
  });
  *loss = total;
}

void count_step(float* clock) { clock[0] += 1; }
