// Sharing a row's entries among the topics: the inner loop of EM, by document or by word.

constexpr float kTiny = 1e-20f;

// With the number of vectors in a row known, up to a limit, a row's topics stay in registers.
template <int Known>
struct Sharing {
  const Entries& entries;

  // Their rows of the table are read twice, and must stay in the first-level cache meanwhile.
  static constexpr int64_t kEntriesAtOnce = 32;

  ALWAYS_INLINE int64_t vectors() const { return Known ? Known : (entries.topics + kLanes - 1) / kLanes; }
  ALWAYS_INLINE const float* table(int64_t entry) const {
    return entries.table + entries.columns[entry] * entries.width;
  }

  // scales[i] = the entry's value over the product of its row of the table with `own`.
  ALWAYS_INLINE void find_scales(const float* own, int64_t first, int64_t last, float* scales) const {
    for (int64_t entry = first; entry < last; entry += 4) {
      const float* rows[4];
      Quad values;
      if (entry + 4 <= last) {
        UNROLL for (int i = 0; i < 4; ++i) rows[i] = table(entry + i);
        memcpy(&values, entries.values + entry, sizeof(Quad));
      } else {
        const int64_t second = smaller(entry + 1, last - 1);
        rows[0] = table(entry), rows[1] = table(second), rows[2] = rows[3] = table(last - 1);
        values = Quad{entries.values[entry], entries.values[second], entries.values[last - 1], 0};
      }
      Vec products[4] = {};
      for (int64_t v = 0; v < vectors(); ++v) {
        const Vec factor = load(own + v * kLanes);
        UNROLL for (int i = 0; i < 4; ++i) products[i] += factor * load(rows[i] + v * kLanes);
      }
      values /= sum_lanes(products) + kTiny;
      memcpy(scales + (entry - first), &values, sizeof(Quad));
    }
  }

  // sums += the entries' rows of the table times their scales, over `Vectors` vectors from `offset`.
  template <int Vectors>
  ALWAYS_INLINE void add_scaled(const float* scales, int64_t first, int64_t last, int64_t offset, bool is_cold,
                                bool accumulate, float* sums) const {
    const int64_t end = entries.indptr[entries.rows];
    Vec totals[Vectors];
    UNROLL for (int v = 0; v < Vectors; ++v) totals[v] = accumulate ? load(sums + offset + v * kLanes) : Vec{};
    for (int64_t entry = first; entry < last; ++entry) {
      if (is_cold && entry + kEntriesAtOnce < end) {
        const float* later = table(entry + kEntriesAtOnce) + offset;
        UNROLL for (int at = 0; at < Vectors * kLanes; at += kPadding) __builtin_prefetch(later + at);
      }
      const float* row = table(entry) + offset;
      const Vec scale = splat(scales[entry - first]);
      UNROLL for (int v = 0; v < Vectors; ++v) totals[v] += scale * load(row + v * kLanes);
    }
    UNROLL for (int v = 0; v < Vectors; ++v) store(sums + offset + v * kLanes, totals[v]);
  }

  // sums = over the row's entries, value x table row / (own . table row). `is_cold`: the table's rows are not in cache.
  ALWAYS_INLINE void share(int64_t row, const float* own, bool is_cold, float* sums) const {
    const int64_t begin = entries.indptr[row], end = entries.indptr[row + 1];
    int64_t first = begin;
    do {
      const int64_t last = smaller(end, first + kEntriesAtOnce);
      float scales[kEntriesAtOnce];
      find_scales(own, first, last, scales);
      if constexpr (Known) {
        add_scaled<Known>(scales, first, last, 0, is_cold, first > begin, sums);
      } else {
        for (int64_t v = 0; v < vectors(); v += 8) {
          with_constant<8>(smaller(8, vectors() - v), [&](auto count) {
            add_scaled<count.value>(scales, first, last, v * kLanes, is_cold, first > begin, sums);
          });
        }
      }
      first = last;
    } while (first < end);
  }
};

// Calls body(a Sharing for these entries).
template <class Body>
void with_sharing(const Entries& entries, const Body& body) {
  constexpr int kMostKnown = 12;
  const int64_t vectors = Sharing<0>{entries}.vectors();
  if (vectors > kMostKnown) return body(Sharing<0>{entries});
  with_constant<kMostKnown>(vectors, [&](auto known) { body(Sharing<known.value>{entries}); });
}
