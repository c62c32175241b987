// A batch read by document: one block for each row.

// Bad indices stop the program with a device assertion, as in torch's own kernels.
struct Document {
  int64_t first, last;
  float scale = 1;

  __device__ Document(const SparseBatch& batch, int64_t place) {
    const int64_t row = batch.rows[place];
    assert(0 <= row && row < batch.num_documents && "a row is out of range");
    first = batch.indptr[row], last = batch.indptr[row + 1];
    assert(0 <= first && first <= last && last <= batch.num_entries && "indptr is invalid");
  }

  // The whole block finds the row's total together.
  __device__ static Document scaled(const SparseBatch& batch, int64_t place) {
    Document document(batch, place);
    if (batch.normalize) {
      float total = 0;
      for (int64_t at = document.first + threadIdx.x; at < document.last; at += kThreads) {
        total += document.entry(batch, at).weight;
      }
      total = block_sum(total);
      document.scale = total > 0 ? 1 / total : 0;
    }
    return document;
  }

  // The word and its value.
  __device__ Term entry(const SparseBatch& batch, int64_t at) const {
    const int32_t word = batch.indices[at];
    assert(0 <= word && word < batch.num_words && "a word index is out of range");
    return {word, batch.counts[at] * batch.word_weights[word] * scale};
  }
};

// out = Σ weight × table[word], over the block's document. The whole block calls reweigh(terms, count), which
// may change their weights first.
template <class Reweigh>
__device__ void sum_document(const SparseBatch& batch, Input table, float* out, Reweigh reweigh) {
  __shared__ Term terms[kThreads];
  const Document document = Document::scaled(batch, blockIdx.x);
  for (int64_t column = threadIdx.x; column < table.columns; column += kThreads) out[column] = 0;
  for (int64_t first = document.first; first < document.last; first += kThreads) {
    const int count = smaller(kThreads, document.last - first);
    if (threadIdx.x < count) terms[threadIdx.x] = document.entry(batch, first + threadIdx.x);
    __syncthreads();
    reweigh(terms, count);
    for (int64_t column = threadIdx.x; column < table.columns; column += kThreads) {
      out[column] = sum_terms(terms, count, table, column, out[column]);
    }
    __syncthreads();
  }
}
