// Reading a sparse batch by document or by word.

// One document's entries, weighed.
class Document {
 public:
  const int32_t* words = nullptr;
  int64_t size = 0;
  Scratch<float> values;

  // Has room for any of the batch's rows from `begin` to `end`.
  Document(const SparseBatch& batch, int64_t begin, int64_t end)
      : values(longest(batch, begin, end)), batch_(batch) {}

  static int64_t length(const SparseBatch& batch, int64_t row) {
    return batch.indptr[batch.rows[row] + 1] - batch.indptr[batch.rows[row]];
  }

  void read(int64_t row) {
    const int64_t first = batch_.indptr[batch_.rows[row]];
    words = batch_.indices + first;
    size = length(batch_, row);
    for (int64_t i = 0; i < size; ++i) values[i] = batch_.counts[first + i] * batch_.word_weights[words[i]];
    if (!batch_.normalize) return;
    Vec total{};
    each_vector(size, [&](int64_t at, int lanes) { total += load(&values[at], lanes); });
    const float sum = sum_lanes(total), scale = sum > 0 ? 1 / sum : 0;
    for (int64_t i = 0; i < size; ++i) values[i] *= scale;
  }

 private:
  const SparseBatch& batch_;

  static int64_t longest(const SparseBatch& batch, int64_t begin, int64_t end) {
    int64_t most = 0;
    for (int64_t row = begin; row < end; ++row) most = larger(most, length(batch, row));
    return most;
  }
};

// Calls body(row, document) for every row of the batch, in parallel.
template <class Body>
void each_document(const SparseBatch& batch, int64_t cost, const Body& body) {
  parallel_ranges(batch.size, cost, [&](int64_t begin, int64_t end) {
    Document document(batch, begin, end);
    for (int64_t row = begin; row < end; ++row) {
      document.read(row);
      body(row, document);
    }
  });
}

// out (+)= the sum over i of values[i] * table[indices[i]]
void sum_rows(const int32_t* indices, const float* values, int64_t size, Input table, float* out,
              bool accumulate) {
  constexpr int kMostVectors = 8, kRowsAhead = 8;
  for (int64_t column = 0; column < table.columns; column += kMostVectors * kLanes) {
    const int64_t width = smaller(kMostVectors * kLanes, table.columns - column);
    with_constant<kMostVectors>(divide_up(width, kLanes), [&](auto vectors) {
      constexpr int kVectors = vectors.value;
      const int last_lanes = width - (kVectors - 1) * kLanes;
      const auto lanes = [=](int v) { return v + 1 < kVectors ? kLanes : last_lanes; };
      Vec sums[kVectors];
      UNROLL for (int v = 0; v < kVectors; ++v) {
        sums[v] = accumulate ? load(out + column + v * kLanes, lanes(v)) : Vec{};
      }
      for (int64_t i = 0; i < size; ++i) {
        const float* row = table.data + indices[i] * table.columns + column;
        const Vec value = splat(values[i]);
        const float* later = table.data + indices[smaller(i + kRowsAhead, size - 1)] * table.columns + column;
        UNROLL for (int at = 0; at < kVectors * kLanes; at += 16) __builtin_prefetch(later + at);
        UNROLL for (int v = 0; v < kVectors; ++v) sums[v] += value * load(row + v * kLanes, lanes(v));
      }
      UNROLL for (int v = 0; v < kVectors; ++v) store(out + column + v * kLanes, sums[v], lanes(v));
    });
  }
}

// The batch transposed: for each word, the rows that hold it, in order. A gradient is then summed
// word by word, with no atomics and so reproducibly. Each group of rows is sorted by one thread.
class Postings {
 public:
  // adjust(row, document) may rewrite the document's values before they are filed.
  template <class Adjust>
  Postings(const SparseBatch& batch, const Adjust& adjust)
      : num_words_(batch.num_words),
        entries_(count_entries(batch, batch.size)),
        groups_(smaller(smaller(8, thread_count()), 1 + entries_ / 8192)),
        starts_(groups_ * (num_words_ + 2)),
        rows_(entries_),
        values_(entries_) {
    parallel_each(groups_, entries_ * 8, [&](int64_t group) {
      const int64_t begin = batch.size * group / groups_, end = batch.size * (group + 1) / groups_;
      int64_t* starts = &starts_[group * (num_words_ + 2)];
      fill_zero(starts, num_words_ + 2);
      for (int64_t row = begin; row < end; ++row) {
        const int32_t* words = batch.indices + batch.indptr[batch.rows[row]];
        for (int64_t i = 0, size = Document::length(batch, row); i < size; ++i) ++starts[words[i] + 2];
      }
      starts[0] = starts[1] = count_entries(batch, begin);
      for (int64_t word = 0; word < num_words_; ++word) starts[word + 2] += starts[word + 1];
      Document document(batch, begin, end);
      for (int64_t row = begin; row < end; ++row) {
        document.read(row);
        adjust(row, document);
        for (int64_t i = 0; i < document.size; ++i) {
          const int64_t slot = starts[document.words[i] + 1]++;
          rows_[slot] = row;
          values_[slot] = document.values[i];
        }
      }
    });
  }

  explicit Postings(const SparseBatch& batch) : Postings(batch, [](int64_t, Document&) {}) {}

  // out (+)= the table's rows, weighed by the word's values. False, with `out` untouched, if the
  // batch lacks the word.
  bool sum(int64_t word, Input table, float* out, bool accumulate) const {
    bool found = false;
    for (int64_t group = 0; group < groups_; ++group) {
      const int64_t* start = &starts_[group * (num_words_ + 2) + word];
      if (start[0] == start[1]) continue;
      sum_rows(&rows_[start[0]], &values_[start[0]], start[1] - start[0], table, out, accumulate || found);
      found = true;
    }
    return found;
  }

  // Calls body(first word, last word) in parallel. Threads take turns along the vocabulary, which
  // is often sorted by frequency.
  template <class Body>
  void each_word_range(int64_t width, const Body& body) const {
    constexpr int64_t kRun = 256;
    const int64_t threads = thread_count();
    parallel_each(threads, (entries_ + num_words_) * width / kLanes / threads, [&](int64_t thread) {
      for (int64_t first = thread * kRun; first < num_words_; first += threads * kRun) {
        body(first, smaller(num_words_, first + kRun));
      }
    });
  }

 private:
  const int64_t num_words_, entries_, groups_;
  Scratch<int64_t> starts_;
  Scratch<int32_t> rows_;
  Scratch<float> values_;

  static int64_t count_entries(const SparseBatch& batch, int64_t rows) {
    int64_t total = 0;
    for (int64_t row = 0; row < rows; ++row) total += Document::length(batch, row);
    return total;
  }
};
