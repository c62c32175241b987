// The log-likelihood of documents under mixtures of topics, evaluated only at the words they hold.

float word_probability(Input theta, int64_t row, Input topics, int64_t word) {
  return dot(theta.data + row * theta.columns, topics.data + word * topics.columns, theta.columns) +
         kProbabilityFloor;
}

void mixture_likelihood(SparseBatch batch, Input theta, Input topics, float* likelihood,
                        Output theta_grad) {
  each_document(batch, 16 * theta.columns, [&](int64_t row, Document& document) {
    double total = 0;
    for (int64_t i = 0; i < document.size; ++i) {
      const float probability = word_probability(theta, row, topics, document.words[i]);
      total += document.values[i] * logf(probability);
      document.values[i] /= probability;
    }
    likelihood[row] = total;
    sum_rows(document.words, document.values.data, document.size, topics,
             theta_grad.data + row * theta.columns, false);
  });
}

void mixture_likelihood_backward(SparseBatch batch, Input theta, Input topics, const float* grad,
                                 Output topics_grad) {
  const Postings postings(batch, [&](int64_t row, Document& document) {
    for (int64_t i = 0; i < document.size; ++i) {
      document.values[i] *= grad[row] / word_probability(theta, row, topics, document.words[i]);
    }
  });
  postings.each_word_range(theta.columns, [&](int64_t first, int64_t last) {
    for (int64_t word = first; word < last; ++word) {
      float* target = topics_grad.data + word * theta.columns;
      if (!postings.sum(word, theta, target, false)) fill_zero(target, theta.columns);
    }
  });
}
