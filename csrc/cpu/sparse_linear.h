// A linear layer whose input is a sparse batch.

void sparse_linear(SparseBatch batch, Input weight, Output out) {
  each_document(batch, 4 * weight.columns, [&](int64_t row, const Document& document) {
    sum_rows(document.words, document.values.data, document.size, weight, out.data + row * out.columns, false);
  });
}

void sparse_linear_backward(SparseBatch batch, Input grad, Output weight_grad) {
  const Postings postings(batch);
  postings.each_word_range(grad.columns, [&](int64_t first, int64_t last) {
    for (int64_t word = first; word < last; ++word) {
      postings.sum(word, grad, weight_grad.data + word * grad.columns, true);
    }
  });
}

void sparse_linear_adam(SparseBatch batch, Input grad, AdamStep step) {
  const Postings postings(batch);
  const AdamUpdate update(step);
  postings.each_word_range(4 * grad.columns, [&](int64_t first, int64_t last) {
    Scratch<float> word_grad(grad.columns);
    for (int64_t word = first; word < last; ++word) {
      if (postings.sum(word, grad, word_grad.data, false)) {
        update(word_grad.data, word * grad.columns, grad.columns);
      }
    }
  });
}
