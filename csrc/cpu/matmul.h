// Matrix products for a vocabulary-long side and about a hundred on the others.

// The block of the result that stays in registers.
constexpr int kBlockRows = 6;
constexpr int kBlockVectors = kLanes == 16 ? 4 : 2;
constexpr int64_t kBlockColumns = kBlockVectors * kLanes;
// The depth at which a panel of the right operand fits the first-level cache.
constexpr int64_t kPanelDepth = 128;

// out (+)= a b, on one thread. b's rows are contiguous.
struct Product {
  const float* a;
  int64_t a_row_stride, a_depth_stride;
  const float* b;
  int64_t b_stride;
  float* out;
  int64_t out_stride;
  int64_t rows, columns, depth;
  bool accumulate;
  bool lower_only = false;  // entries above the diagonal may be left unwritten
};

template <int Rows, int Vectors>
void multiply_block(const Product& p, const float* a, const Vec* panel, int64_t depth, float* out,
                    int last_lanes, bool accumulate) {
  const int64_t row_stride = p.a_row_stride, depth_stride = p.a_depth_stride;
  const int64_t out_stride = p.out_stride;
  // Hardware prefetchers follow neither the next block's strided reads nor its writes in time.
  const int64_t ahead = depth_stride == 1 ? Rows * row_stride : 16;
  const int64_t ahead_step = depth_stride == 1 ? Rows : depth_stride;
  Vec sums[Rows][Vectors] = {};
  UNROLL for (int r = 0; r < Rows; ++r) {
    UNROLL for (int v = 0; v < Vectors; ++v) __builtin_prefetch(out + r * out_stride + v * kLanes, 1);
  }
  const float* next = a + ahead;
  for (int64_t k = 0; k < depth; ++k, a += depth_stride, panel += Vectors, next += ahead_step) {
    __builtin_prefetch(next);
    UNROLL for (int r = 0; r < Rows; ++r) {
      const Vec factor = splat(a[r * row_stride]);
      UNROLL for (int v = 0; v < Vectors; ++v) sums[r][v] += factor * panel[v];
    }
  }
  UNROLL for (int r = 0; r < Rows; ++r) {
    UNROLL for (int v = 0; v < Vectors; ++v) {
      float* target = out + r * out_stride + v * kLanes;
      const int lanes = v + 1 < Vectors ? kLanes : last_lanes;
      store(target, accumulate ? sums[r][v] + load(target, lanes) : sums[r][v], lanes);
    }
  }
}

template <int Vectors>
void multiply_panel(const Product& p, int64_t first_k, int64_t depth, int64_t column, int last_lanes) {
  Vec panel[kPanelDepth * Vectors];
  for (int64_t k = 0; k < depth; ++k) {
    const float* source = p.b + (first_k + k) * p.b_stride + column;
    UNROLL for (int v = 0; v < Vectors; ++v) {
      panel[k * Vectors + v] = load(source + v * kLanes, v + 1 < Vectors ? kLanes : last_lanes);
    }
  }
  for (int64_t row = p.lower_only ? column : 0; row < p.rows; row += kBlockRows) {
    with_constant<kBlockRows>(smaller(kBlockRows, p.rows - row), [&](auto rows) {
      multiply_block<rows.value, Vectors>(p, p.a + row * p.a_row_stride + first_k * p.a_depth_stride,
                                          panel, depth, p.out + row * p.out_stride + column,
                                          last_lanes, p.accumulate || first_k > 0);
    });
  }
}

void multiply(const Product& p) {
  const int64_t slices = larger(1, divide_up(p.depth, kPanelDepth));
  for (int64_t slice = 0; slice < slices; ++slice) {
    const int64_t first_k = p.depth * slice / slices, depth = p.depth * (slice + 1) / slices - first_k;
    for (int64_t column = 0; column < p.columns; column += kBlockColumns) {
      const int64_t width = smaller(kBlockColumns, p.columns - column);
      with_constant<kBlockVectors>(divide_up(width, kLanes), [&](auto vectors) {
        multiply_panel<vectors.value>(p, first_k, depth, column, width - (vectors.value - 1) * kLanes);
      });
    }
  }
}

void copy(StridedInput source, float* target) {
  constexpr int64_t kBand = 16;
  parallel_each(divide_up(source.rows, kBand), kBand * source.columns, [&](int64_t band) {
    for (int64_t left = 0; left < source.columns; left += kBand) {
      for (int64_t row = band * kBand; row < smaller(source.rows, (band + 1) * kBand); ++row) {
        for (int64_t column = left; column < smaller(source.columns, left + kBand); ++column) {
          target[row * source.columns + column] =
              source.data[row * source.row_stride + column * source.column_stride];
        }
      }
    }
  });
}

void multiply_by_rows(const Product& whole) {
  constexpr int64_t kTileRows = 32 * kBlockRows;
  const int64_t cost = kBlockRows * whole.columns * whole.depth / kLanes;
  parallel_ranges(divide_up(whole.rows, kBlockRows), cost, [&](int64_t begin, int64_t end) {
    const int64_t last = smaller(whole.rows, end * kBlockRows);
    for (int64_t row = begin * kBlockRows; row < last; row += kTileRows) {
      Product tile = whole;
      tile.a += row * whole.a_row_stride;
      tile.out += row * whole.out_stride;
      tile.rows = smaller(kTileRows, last - row);
      multiply(tile);
    }
  });
}

// For a long sum: a fixed number of parts, each with its own result, added in order.
void multiply_by_depth(const Product& whole, bool symmetric) {
  const int64_t parts = smaller(32, 2 * divide_up(whole.depth, 2048));
  const int64_t columns = whole.columns, size = whole.rows * columns;
  Scratch<float> partial(parts * size);
  parallel_each(parts, size * whole.depth / parts / kLanes, [&](int64_t part) {
    const int64_t first_k = whole.depth * part / parts;
    Product piece = whole;
    piece.a += first_k * whole.a_depth_stride;
    piece.b += first_k * whole.b_stride;
    piece.depth = whole.depth * (part + 1) / parts - first_k;
    piece.out = &partial[part * size];
    piece.accumulate = false;
    piece.lower_only = symmetric;
    multiply(piece);
  });
  parallel_each(whole.rows, parts * columns, [&](int64_t row) {
    float* target = whole.out + row * columns;
    each_vector(symmetric ? row + 1 : columns, [&](int64_t at, int lanes) {
      Vec total = whole.accumulate ? load(target + at, lanes) : Vec{};
      for (int64_t part = 0; part < parts; ++part) {
        total += load(&partial[part * size + row * columns + at], lanes);
      }
      store(target + at, total, lanes);
    });
    for (int64_t column = 0; symmetric && column < row; ++column) {
      whole.out[column * columns + row] = target[column];
    }
  });
}

void matmul(StridedInput a, StridedInput b, Output out, bool accumulate) {
  constexpr int64_t kLongSum = 1024;
  const bool is_gram = a.data == b.data && a.rows == b.columns && a.row_stride == b.column_stride &&
                       a.column_stride == b.row_stride;
  const bool strided = b.column_stride != 1;
  Scratch<float> row_major(strided ? b.rows * b.columns : 0);
  if (strided) copy(b, row_major.data);
  const Product whole{a.data, a.row_stride, a.column_stride,
                      strided ? row_major.data : b.data, strided ? b.columns : b.row_stride,
                      out.data, out.columns,
                      out.rows, out.columns, a.columns, accumulate};
  if (whole.depth >= kLongSum) {
    multiply_by_depth(whole, is_gram && !accumulate);
  } else {
    multiply_by_rows(whole);
  }
}
