// Dense TF-IDF batches, for critics that need them.

// Without `fake`, only the real batch is written.
__global__ void tfidf_kernel(SparseBatch batch, const float* fake, const float* epsilon, Output real, float* between) {
  const Document document = Document::scaled(batch, blockIdx.x);
  const int64_t first = blockIdx.x * real.columns, last = first + real.columns;
  for (int64_t at = first + threadIdx.x; at < last; at += kThreads) real.data[at] = 0;
  __syncthreads();
  for (int64_t at = document.first + threadIdx.x; at < document.last; at += kThreads) {
    const Term entry = document.entry(batch, at);
    atomicAdd(&real.data[first + entry.row], entry.weight);  // a user's own row may repeat a word
  }
  if (!fake) return;
  __syncthreads();
  const float share = epsilon[blockIdx.x];
  for (int64_t at = first + threadIdx.x; at < last; at += kThreads) {
    between[at] = share * real.data[at] + (1 - share) * fake[at];
  }
}

void tfidf_batch(SparseBatch batch, Output real) {
  launch(tfidf_kernel, batch.size, batch, nullptr, nullptr, real, nullptr);
}

void tfidf_interpolate(SparseBatch batch, const float* fake, const float* epsilon, Output real, Output between) {
  launch(tfidf_kernel, batch.size, batch, fake, epsilon, real, between.data);
}
