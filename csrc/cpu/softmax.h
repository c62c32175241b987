// A softmax over the vocabulary. Results are (words, batch), so that vectors run along the batch
// and a tile of words is contiguous.

constexpr int64_t kTileWords = 16 * kBlockRows;

// Calls body(tile, first word, words) for every tile, in parallel.
template <class Body>
void each_word_tile(int64_t num_words, int64_t cost_per_word, const Body& body) {
  parallel_each(divide_up(num_words, kTileWords), kTileWords * cost_per_word, [&](int64_t tile) {
    body(tile, tile * kTileWords, smaller(kTileWords, num_words - tile * kTileWords));
  });
}

void word_softmax(Input hidden, Input embeddings, const float* bias, Output out) {
  const int64_t batch = out.columns, width = hidden.columns, tiles = divide_up(out.rows, kTileWords);
  Scratch<float> queries(width * batch), peaks(tiles * batch), sums(tiles * batch);
  copy({hidden.data, width, batch, 1, width}, queries.data);

  // Each tile is exponentiated while in cache, relative to its own peak.
  each_word_tile(out.rows, batch * width / kLanes, [&](int64_t tile, int64_t first, int64_t words) {
    float* logits = out.data + first * batch;
    multiply({embeddings.data + first * width, width, 1, queries.data, batch, logits, batch, words,
              batch, width, false});
    each_vector(batch, [&](int64_t at, int lanes) {
      const auto logit = [&](int64_t word) {
        return load(logits + word * batch + at, lanes) + bias[first + word];
      };
      Vec peak = splat(-3e38f), sum{};
      for (int64_t word = 0; word < words; ++word) peak = maximum(logit(word), peak);
      for (int64_t word = 0; word < words; ++word) {
        const Vec power = exp_nonpositive(logit(word) - peak);
        store(logits + word * batch + at, power, lanes);
        sum += power;
      }
      store(&peaks[tile * batch + at], peak, lanes);
      store(&sums[tile * batch + at], sum, lanes);
    });
  });

  float* const scales = peaks.data;
  parallel_each(divide_up(batch, kLanes), 4 * tiles, [&](int64_t vector) {
    const int64_t at = vector * kLanes;
    const int lanes = smaller(kLanes, batch - at);
    const auto of_tile = [&](const float* values, int64_t tile) {
      return load(values + tile * batch + at, lanes);
    };
    Vec peak = splat(-3e38f), total{};
    for (int64_t tile = 0; tile < tiles; ++tile) peak = maximum(of_tile(peaks.data, tile), peak);
    for (int64_t tile = 0; tile < tiles; ++tile) {
      total += of_tile(sums.data, tile) * exp_nonpositive(of_tile(peaks.data, tile) - peak);
    }
    for (int64_t tile = 0; tile < tiles; ++tile) {
      store(scales + tile * batch + at, exp_nonpositive(of_tile(peaks.data, tile) - peak) / total, lanes);
    }
  });

  each_word_tile(out.rows, batch, [&](int64_t tile, int64_t first, int64_t words) {
    for (int64_t word = first; word < first + words; ++word) {
      float* row = out.data + word * batch;
      each_vector(batch, [&](int64_t at, int lanes) {
        store(row + at, load(row + at, lanes) * load(scales + tile * batch + at, lanes), lanes);
      });
    }
  });
}

void word_softmax_backward(Input probabilities, Output grad, float* bias_grad) {
  const int64_t batch = grad.columns, tiles = divide_up(grad.rows, kTileWords);
  Scratch<float> partial(tiles * batch), expected(batch);
  each_word_tile(grad.rows, batch, [&](int64_t tile, int64_t first, int64_t words) {
    float* sums = &partial[tile * batch];
    fill_zero(sums, batch);
    for (int64_t row = first * batch; row < (first + words) * batch; row += batch) {
      each_vector(batch, [&](int64_t at, int lanes) {
        const Vec term = load(probabilities.data + row + at, lanes) * load(grad.data + row + at, lanes);
        store(sums + at, load(sums + at, lanes) + term, lanes);
      });
    }
  });
  each_vector(batch, [&](int64_t at, int lanes) {
    Vec total{};
    for (int64_t tile = 0; tile < tiles; ++tile) total += load(&partial[tile * batch + at], lanes);
    store(&expected[at], total, lanes);
  });
  parallel_each(grad.rows, batch, [&](int64_t word) {
    float* row = grad.data + word * batch;
    Vec total{};
    each_vector(batch, [&](int64_t at, int lanes) {
      const Vec value = load(probabilities.data + word * batch + at, lanes) *
                        (load(row + at, lanes) - load(&expected[at], lanes));
      store(row + at, value, lanes);
      total += value;
    });
    bias_grad[word] = sum_lanes(total);
  });
}
