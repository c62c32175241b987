// A batch read by word, for the transposed products: one block for each word and tile of columns.
//
// Float atomics would add in a different order on each run, and sorting needs the number of entries
// on the host. So each word gets a bit for each row of the batch, and finds its entry in a marked
// row by bisection. A row's words must be in order and distinct, as a Corpus's are.
// A large batch takes the words in several passes, so that the bits need little memory.

constexpr int kMaskBits = 32, kMasksAtOnce = 32;
constexpr int64_t kMostMasks = 1 << 22;  // 16 MiB

struct Postings {
  SparseBatch batch;
  uint32_t* masks;  // (this pass's words, masks_per_word)
  float* scales;    // of the rows
  int64_t masks_per_word, first_word, last_word;

  __device__ uint32_t* masks_of(int32_t word) const { return masks + (word - first_word) * masks_per_word; }

  __device__ float value(int64_t row, int32_t word) const {
    Document document(batch, row);
    document.scale = scales[row];
    int64_t at = document.first;
    for (int64_t size = document.last - at; size > 1; size -= size / 2) {
      at += batch.indices[at + size / 2 - 1] < word ? size / 2 : 0;
    }
    return document.entry(batch, at).weight;
  }
};

__global__ void mark_words(Postings postings) {
  const int64_t row = blockIdx.x;
  const Document document = Document::scaled(postings.batch, row);
  if (threadIdx.x == 0) postings.scales[row] = document.scale;
  for (int64_t at = document.first + threadIdx.x; at < document.last; at += kThreads) {
    const int32_t word = document.entry(postings.batch, at).row;
    assert((at == document.first || postings.batch.indices[at - 1] < word) && "a row's words are not in order");
    if (postings.first_word <= word && word < postings.last_word) {
      atomicOr(postings.masks_of(word) + row / kMaskBits, 1u << row % kMaskBits);
    }
  }
}

// A Job has reweigh(terms, count, word) and finish(place in the (V, columns) result, sum, whether the
// batch uses the word). The whole block calls both; the place is negative beyond the last column.
template <class Job>
__global__ void sum_word(Postings postings, Input table, Job job) {
  __shared__ uint32_t masks[kMasksAtOnce];
  __shared__ Term terms[kMasksAtOnce * kMaskBits];
  const int64_t tiles = divide_up(table.columns, kThreads), column = blockIdx.x % tiles * kThreads + threadIdx.x;
  const int32_t word = postings.first_word + blockIdx.x / tiles;
  float total = 0;
  bool used = false;
  for (int64_t first = 0; first < postings.masks_per_word; first += kMasksAtOnce) {
    const int num_masks = smaller(kMasksAtOnce, postings.masks_per_word - first);
    if (threadIdx.x < num_masks) masks[threadIdx.x] = postings.masks_of(word)[first + threadIdx.x];
    __syncthreads();
    int count = 0;
    for (int i = 0; i < num_masks; count += __popc(masks[i++])) {
      if (i % kWarps != warp() || !(masks[i] >> lane() & 1)) continue;
      const int32_t row = (first + i) * kMaskBits + lane();
      const int place = count + __popc(masks[i] & ((1u << lane()) - 1));
      terms[place] = {row, postings.value(row, word)};
    }
    __syncthreads();
    job.reweigh(terms, count, word);
    if (column < table.columns) total = sum_terms(terms, count, table, column, total);
    used |= count > 0;
  }
  job.finish(column < table.columns ? word * table.columns + column : -1, total, used);
}

// batchᵀ @ table, handed to the job.
template <class Job>
void sum_by_word(SparseBatch batch, Input table, Job job) {
  const int64_t masks_per_word = divide_up(batch.size, kMaskBits);
  const int64_t words_at_once = smaller(batch.num_words, divide_up(kMostMasks, masks_per_word ? masks_per_word : 1));
  const Scratch<uint32_t> masks(words_at_once * masks_per_word);
  const Scratch<float> scales(batch.size);
  for (int64_t first = 0; first < batch.num_words; first += words_at_once) {
    const int64_t words = smaller(words_at_once, batch.num_words - first);
    const Postings postings{batch, masks.data, scales.data, masks_per_word, first, first + words};
    check(cudaMemsetAsync(masks.data, 0, words * masks_per_word * sizeof(uint32_t), stream()));
    launch(mark_words, batch.size, postings);
    launch(sum_word<Job>, words * divide_up(table.columns, kThreads), postings, table, job);
  }
}
