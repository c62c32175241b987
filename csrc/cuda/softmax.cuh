// The softmax over words, tiled as in attention: hidden rows are the queries and embeddings the keys.
//
// The logits are never stored. A first pass keeps each tile's maximum and sum, and a second computes
// the tile again and writes probabilities.

constexpr int kTile = 64, kDepth = 32;
// Shared memory has 32 banks, and lanes that touch one bank take turns, so rows are padded.
constexpr int kPlainStride = kDepth + 1, kOperandStride = kDepth + 4, kLogitStride = kTile + 8;

// Whether 32 floats, which are `width` neighbours from each of several rows, lie in 32 banks.
constexpr bool fills_the_banks(int stride, int width) {
  uint32_t banks = 0;
  for (int i = 0; i < 32; ++i) banks |= 1u << (i / width * stride + i % width) % 32;
  return banks == ~0u;
}
static_assert(fills_the_banks(kPlainStride, 1), "the plain product reads down a column of the queries");
static_assert(fills_the_banks(kOperandStride, 4), "a tensor core reads 4 floats from each of 8 rows");
static_assert(fills_the_banks(kLogitStride, 8), "a tensor core writes 8 floats to each of 4 rows");

template <int kQueryStride>
struct alignas(32) PaddedTile {
  float keys[kTile][kOperandStride], queries[kTile][kQueryStride];
  float logits[kTile][kLogitStride];  // (words, rows)
};

// The sum of exp(logit) is total × exp(peak).
struct Normalizer {
  float peak, total;
};

__device__ float exp_below(float value, float peak) { return value == -INFINITY ? 0 : expf(value - peak); }

// A warp's kTile / kWarps words by kTile rows of the product, in float32.
struct PlainProduct {
  using Tile = PaddedTile<kPlainStride>;
  static constexpr int kWords = kTile / kWarps, kRows = kTile / kWarp;
  float sums[kWords][kRows] = {};

  __device__ void add(const Tile& tile) {
    for (int k = 0; k < kDepth; ++k) {
      for (int word = 0; word < kWords; ++word) {
        for (int row = 0; row < kRows; ++row) {
          sums[word][row] += tile.keys[warp() * kWords + word][k] * tile.queries[row * kWarp + lane()][k];
        }
      }
    }
  }

  __device__ void store(Tile& tile) const {
    for (int word = 0; word < kWords; ++word) {
      for (int row = 0; row < kRows; ++row) tile.logits[warp() * kWords + word][row * kWarp + lane()] = sums[word][row];
    }
  }
};

#if __CUDA_ARCH__ >= 800
namespace wmma = nvcuda::wmma;

// The same on tensor cores.
struct Tf32Product {
  using Tile = PaddedTile<kOperandStride>;
  static constexpr int kSide = 16, kStep = 8;
  static_assert(kSide * kWarps == kTile);
  template <class Use, class Layout>
  using Operand = wmma::fragment<Use, kSide, kSide, kStep, wmma::precision::tf32, Layout>;
  wmma::fragment<wmma::accumulator, kSide, kSide, kStep, float> sums[kTile / kSide];

  __device__ Tf32Product() {
    for (auto& sum : sums) wmma::fill_fragment(sum, 0.0f);
  }

  template <class Fragment>
  __device__ static void load(Fragment& fragment, const float* corner) {
    wmma::load_matrix_sync(fragment, corner, kOperandStride);
    for (int i = 0; i < fragment.num_elements; ++i) fragment.x[i] = wmma::__float_to_tf32(fragment.x[i]);
  }

  __device__ void add(const Tile& tile) {
    Operand<wmma::matrix_a, wmma::row_major> keys;
    Operand<wmma::matrix_b, wmma::col_major> queries;
    for (int k = 0; k < kDepth; k += kStep) {
      load(keys, &tile.keys[warp() * kSide][k]);
      for (int part = 0; part < kTile / kSide; ++part) {
        load(queries, &tile.queries[part * kSide][k]);
        wmma::mma_sync(sums[part], keys, queries, sums[part]);
      }
    }
  }

  __device__ void store(Tile& tile) const {
    for (int part = 0; part < kTile / kSide; ++part) {
      float* corner = &tile.logits[warp() * kSide][part * kSide];
      wmma::store_matrix_sync(corner, sums[part], kLogitStride, wmma::mem_row_major);
    }
  }
};
#else
using Tf32Product = PlainProduct;
#endif

template <int kStride>
__device__ void load_operand(float (&target)[kTile][kStride], Input source, int64_t first_row, int64_t first_column) {
  static_assert(kDepth == kWarp);
  const int64_t column = first_column + lane();
  for (int row = warp(); row < kTile; row += kWarps) {
    const bool inside = first_row + row < source.rows && column < source.columns;
    target[row][lane()] = inside ? source.data[(first_row + row) * source.columns + column] : 0;
  }
}

template <class Product>
__device__ void multiply(typename Product::Tile& tile, Input embeddings, int64_t first_word, Input hidden,
                         int64_t first_row) {
  Product product;
  for (int64_t k = 0; k < hidden.columns; k += kDepth) {
    load_operand(tile.keys, embeddings, first_word, k);
    load_operand(tile.queries, hidden, first_row, k);
    __syncthreads();
    product.add(tile);
    __syncthreads();
  }
  product.store(tile);
  __syncthreads();
}

// The first pass writes normalizers (rows, tiles of words). The second reads each row's first one.
template <bool kTf32, bool kFirstPass>
__global__ void softmax_tile(Input hidden, Input embeddings, const float* bias, Normalizer* normalizers, Output out) {
  using Product = std::conditional_t<kTf32, Tf32Product, PlainProduct>;
  __shared__ typename Product::Tile tile;
  const int64_t row_tiles = divide_up(hidden.rows, kTile), word_tiles = divide_up(embeddings.rows, kTile);
  const int64_t first_word = blockIdx.x / row_tiles * kTile, first_row = blockIdx.x % row_tiles * kTile;
  multiply<Product>(tile, embeddings, first_word, hidden, first_row);

  const int words = smaller(kTile, embeddings.rows - first_word), place = threadIdx.x % kTile;
  const int64_t row = first_row + place;
  if (row >= hidden.rows) return;
  const auto logit = [&](int word) { return tile.logits[word][place] + bias[first_word + word]; };
  if (!kFirstPass) {
    const Normalizer whole = normalizers[row * word_tiles];
    const float scale = 1 / whole.total;
    for (int word = threadIdx.x / kTile; word < words; word += kThreads / kTile) {
      out.data[(first_word + word) * out.columns + row] = exp_below(logit(word), whole.peak) * scale;
    }
  } else if (threadIdx.x < kTile) {
    Normalizer part{-INFINITY, 0};
    for (int word = 0; word < words; ++word) part.peak = fmaxf(part.peak, logit(word));
    for (int word = 0; word < words; ++word) part.total += exp_below(logit(word), part.peak);
    normalizers[row * word_tiles + first_word / kTile] = part;
  }
}

// One warp for each row.
__global__ void join_normalizers(Normalizer* normalizers, int64_t rows, int64_t tiles) {
  if (warp_place() >= rows) return;
  Normalizer* parts = normalizers + warp_place() * tiles;
  float peak = -INFINITY, total = 0;
  for (int64_t i = lane(); i < tiles; i += kWarp) peak = fmaxf(peak, parts[i].peak);
  peak = join_lanes(peak, Largest{});
  for (int64_t i = lane(); i < tiles; i += kWarp) total += parts[i].total * exp_below(parts[i].peak, peak);
  total = warp_sum(total);
  if (lane() == 0) parts[0] = {peak, total};
}

void word_softmax(Input hidden, Input embeddings, const float* bias, Output out) {
  if (out.rows == 0) return;
  const int64_t word_tiles = divide_up(out.rows, kTile), blocks = word_tiles * divide_up(out.columns, kTile);
  const Scratch<Normalizer> normalizers(out.columns * word_tiles);
  const auto first_pass = allows_tf32() ? softmax_tile<true, true> : softmax_tile<false, true>;
  const auto second_pass = allows_tf32() ? softmax_tile<true, false> : softmax_tile<false, false>;
  launch(first_pass, blocks, hidden, embeddings, bias, normalizers.data, out);
  launch(join_normalizers, divide_up(out.columns, kWarps), normalizers.data, out.columns, word_tiles);
  launch(second_pass, blocks, hidden, embeddings, bias, normalizers.data, out);
}

// parts (rows, tiles of words) = Σ probability × grad over the tile.
__global__ void softmax_tile_means(Input probabilities, const float* grad, float* parts) {
  const int64_t row_tiles = divide_up(probabilities.columns, kWarp), word_tiles = divide_up(probabilities.rows, kTile);
  const int64_t tile = blockIdx.x / row_tiles, row = blockIdx.x % row_tiles * kWarp + lane();
  const int64_t last = row < probabilities.columns ? smaller((tile + 1) * kTile, probabilities.rows) : 0;
  float total = 0;
  for (int64_t word = tile * kTile + warp(); word < last; word += kWarps) {
    total += probabilities.data[word * probabilities.columns + row] * grad[word * probabilities.columns + row];
  }
  total = sum_across_warps(total);
  if (row < probabilities.columns && warp() == 0) parts[row * word_tiles + tile] = total;
}

// One warp for each row.
__global__ void sum_rows(Input matrix, float* sums) {
  if (warp_place() >= matrix.rows) return;
  float total = 0;
  for (int64_t i = lane(); i < matrix.columns; i += kWarp) total += matrix.data[warp_place() * matrix.columns + i];
  total = warp_sum(total);
  if (lane() == 0) sums[warp_place()] = total;
}

// One warp for each word.
__global__ void softmax_logit_gradients(Input probabilities, const float* means, float* grad, float* bias_grad) {
  const int64_t word = warp_place();
  if (word >= probabilities.rows) return;
  float total = 0;
  for (int64_t row = lane(); row < probabilities.columns; row += kWarp) {
    const int64_t at = word * probabilities.columns + row;
    total += grad[at] = (grad[at] - means[row]) * probabilities.data[at];
  }
  total = warp_sum(total);
  if (lane() == 0) bias_grad[word] = total;
}

void word_softmax_backward(Input probabilities, Output grad, float* bias_grad) {
  const int64_t rows = grad.columns, word_tiles = divide_up(grad.rows, kTile);
  const Scratch<float> parts(rows * word_tiles), means(rows);
  launch(softmax_tile_means, word_tiles * divide_up(rows, kWarp), probabilities, grad.data, parts.data);
  launch(sum_rows, divide_up(rows, kWarps), Input{parts.data, rows, word_tiles}, means.data);
  launch(softmax_logit_gradients, divide_up(grad.rows, kWarps), probabilities, means.data, grad.data, bias_grad);
}
