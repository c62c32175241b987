// Dense TF-IDF batches, for critics that need them.

void scatter(const Document& document, float* row, int64_t num_words) {
  fill_zero(row, num_words);
  for (int64_t i = 0; i < document.size; ++i) row[document.words[i]] += document.values[i];
}

void tfidf_batch(SparseBatch batch, Output real) {
  each_document(batch, real.columns, [&](int64_t row, const Document& document) {
    scatter(document, real.data + row * real.columns, real.columns);
  });
}

void tfidf_interpolate(SparseBatch batch, const float* fake, const float* epsilon, Output real,
                       Output between) {
  each_document(batch, real.columns, [&](int64_t row, const Document& document) {
    const int64_t first = row * real.columns;
    const float share = epsilon[row];
    scatter(document, real.data + first, real.columns);
    for (int64_t i = first; i < first + real.columns; ++i) {
      between.data[i] = share * real.data[i] + (1 - share) * fake[i];
    }
  });
}
