// All of the critic's gradient that does not involve the vocabulary: the interpolation, the
// gradient penalty and the output layer. docs/operators.md derives it, with these names.

void critic_head(CriticHead head) {
  const int64_t width = head.fake.columns, fakes = head.fake.rows, reals = head.real.rows;
  const float leak = head.leak;
  const auto slope = [leak](Vec activation) { return activation > 0 ? splat(1) : splat(leak); };
  Scratch<float> slopes(fakes * width), u(fakes * width), ug(fakes * width), cu(fakes * width);

  parallel_each(fakes, width, [&](int64_t row) {
    const float share = head.epsilon[row];
    each_vector(width, [&](int64_t at, int lanes) {
      const Vec between = share * load(head.real.data + row % reals * width + at, lanes) +
                          (1 - share) * load(head.fake.data + row * width + at, lanes);
      const Vec s = slope(between + load(head.bias + at, lanes));
      store(&slopes[row * width + at], s, lanes);
      store(&u[row * width + at], s * load(head.weight + at, lanes), lanes);
    });
  });
  multiply_by_rows({u.data, width, 1, head.gram, width, ug.data, width, fakes, width, width, false});

  struct Means {
    Vec active, output;
  };
  float distance = 0;
  each_vector(width, [&](int64_t at, int lanes) {
    const Vec bias = load(head.bias + at, lanes), weight = load(head.weight + at, lanes);
    const auto score = [&](Input batch, float sign, float* grad) {
      const float rows = batch.rows;
      const Vec row_weight = weight * sign / rows;
      Vec active{}, output{};
      for (int64_t row = 0; row < batch.rows; ++row) {
        const Vec activation = load(batch.data + row * width + at, lanes) + bias;
        store(grad + row * width + at, slope(activation) * row_weight, lanes);
        active += activation > 0 ? splat(1) : Vec{};
        output += slope(activation) * activation;
      }
      return Means{active / rows, output / rows};
    };
    const Means fake = score(head.fake, 1, head.fake_grad), real = score(head.real, -1, head.real_grad);
    store(head.bias_grad + at, (1 - leak) * (fake.active - real.active) * weight, lanes);
    store(head.weight_grad + at, fake.output - real.output, lanes);
    distance += sum_lanes((real.output - fake.output) * weight);
  });
  head.losses[0] = distance;

  double penalty = 0;
  for (int64_t row = 0; row < fakes; ++row) {
    const int64_t first = row * width;
    const float squared = dot(&u[first], &ug[first], width), norm = squared < 0 ? 0 : sqrtf(squared);
    const float c = norm > 0 ? 2 * head.penalty * (norm - 1) / (fakes * norm) : 0;
    penalty += (norm - 1) * (norm - 1);
    each_vector(width, [&](int64_t at, int lanes) {
      store(&cu[first + at], c * load(&u[first + at], lanes), lanes);
      const Vec term = c * load(&slopes[first + at], lanes) * load(&ug[first + at], lanes);
      store(head.weight_grad + at, load(head.weight_grad + at, lanes) + term, lanes);
    });
  }
  head.losses[1] = penalty / fakes;
  multiply_by_rows({u.data, 1, width, cu.data, width, head.penalty_map, width, width, width, fakes, false});
}
