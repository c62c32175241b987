// One register of floats, in the compiler's portable vector types.

#if defined(__AVX512F__)
constexpr int kLanes = 16;
#elif defined(__AVX2__)
constexpr int kLanes = 8;
#else
constexpr int kLanes = 4;
#endif

using Vec = float __attribute__((vector_size(4 * kLanes)));
using IntVec = int32_t __attribute__((vector_size(4 * kLanes)));

#define ALWAYS_INLINE inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 16")

ALWAYS_INLINE Vec splat(float value) { return value - Vec{}; }

ALWAYS_INLINE Vec load(const float* source) {
  Vec value;
  memcpy(&value, source, sizeof(Vec));
  return value;
}

ALWAYS_INLINE void store(float* target, Vec value) { memcpy(target, &value, sizeof(Vec)); }

// These touch only the first `count` lanes; the others load as zero.
#if defined(__AVX512F__)
ALWAYS_INLINE Vec load(const float* source, int count) {
  return _mm512_maskz_loadu_ps((1u << count) - 1, source);
}
ALWAYS_INLINE void store(float* target, Vec value, int count) {
  _mm512_mask_storeu_ps(target, (1u << count) - 1, value);
}
#elif defined(__AVX2__)
ALWAYS_INLINE __m256i first_lanes(int count) {
  return (__m256i)(IntVec{0, 1, 2, 3, 4, 5, 6, 7} < count);
}
ALWAYS_INLINE Vec load(const float* source, int count) {
  return count == kLanes ? load(source) : _mm256_maskload_ps(source, first_lanes(count));
}
ALWAYS_INLINE void store(float* target, Vec value, int count) {
  if (count == kLanes) return store(target, value);
  _mm256_maskstore_ps(target, first_lanes(count), value);
}
#else
ALWAYS_INLINE Vec load(const float* source, int count) {
  if (count == kLanes) return load(source);
  return Vec{source[0], count > 1 ? source[1] : 0, count > 2 ? source[2] : 0, 0};
}
ALWAYS_INLINE void store(float* target, Vec value, int count) {
  if (count == kLanes) return store(target, value);
  for (int lane = 0; lane < count; ++lane) target[lane] = value[lane];
}
#endif

// Calls body(offset, lanes) across `size` floats.
template <class Body>
ALWAYS_INLINE void each_vector(int64_t size, const Body& body) {
  int64_t offset = 0;
  for (; offset + kLanes <= size; offset += kLanes) body(offset, kLanes);
  if (offset < size) body(offset, static_cast<int>(size - offset));
}

#if defined(__AVX2__) && !defined(__AVX512F__)  // GCC would compare and blend
ALWAYS_INLINE Vec maximum(Vec a, Vec b) { return _mm256_max_ps(a, b); }
#else
ALWAYS_INLINE Vec maximum(Vec a, Vec b) { return a > b ? a : b; }
#endif

using Quad = float __attribute__((vector_size(16)));

ALWAYS_INLINE Quad fold(Vec value) {
  Quad quads[kLanes / 4];
  memcpy(quads, &value, sizeof(Vec));
  UNROLL for (int at = 1; at < kLanes / 4; ++at) quads[0] += quads[at];
  return quads[0];
}

ALWAYS_INLINE float sum_lanes(Vec value) {
  const Quad total = fold(value);
  return (total[0] + total[2]) + (total[1] + total[3]);
}

// Four such sums, with half the shuffles.
ALWAYS_INLINE Quad sum_lanes(const Vec (&values)[4]) {
  const auto halves = [](Quad a, Quad b) { return Quad{a[0], a[1], b[0], b[1]} + Quad{a[2], a[3], b[2], b[3]}; };
  const Quad left = halves(fold(values[0]), fold(values[1])), right = halves(fold(values[2]), fold(values[3]));
  return Quad{left[0], left[2], right[0], right[2]} + Quad{left[1], left[3], right[1], right[3]};
}

ALWAYS_INLINE float dot(const float* a, const float* b, int64_t size) {
  Vec total{};
  each_vector(size, [&](int64_t at, int lanes) { total += load(a + at, lanes) * load(b + at, lanes); });
  return sum_lanes(total);
}

// exp(x) for x <= 0, as 2^n times the Taylor series of the remainder; zero where it would be
// denormal.
ALWAYS_INLINE Vec exp_nonpositive(Vec x) {
  constexpr float kLowest = -87.0f, kLog2E = 1.44269504f;
  constexpr float kLn2Head = 0.693359375f, kLn2Tail = -2.12194440e-4f;
  constexpr float kRounder = 12582912.0f;  // 1.5 * 2^23: adding it leaves n in the low bits
  using Bits = uint32_t __attribute__((vector_size(4 * kLanes)));
  const Vec shifted = x * kLog2E + kRounder;
  const Vec n = shifted - kRounder;
  const Vec r = x - n * kLn2Head - n * kLn2Tail;
  Vec series = r * (1.0f / 720) + 1.0f / 120;
  series = series * r + 1.0f / 24;
  series = series * r + 1.0f / 6;
  series = series * r + 0.5f;
  series = series * r + 1.0f;
  series = series * r + 1.0f;
  const Vec power = (Vec)(((Bits)shifted + 127) << 23);
  return x < kLowest ? Vec{} : series * power;
}

// ln(x) for a normal x > 0, as n ln 2 plus the series of 2 atanh for a remainder near 1.
ALWAYS_INLINE Vec log_positive(Vec x) {
  constexpr int32_t kRootOfHalf = 0x3F3504F3;
  const IntVec n = ((IntVec)x - kRootOfHalf) >> 23;
  const Vec r = (Vec)((IntVec)x - n * (1 << 23));
  const Vec s = (r - 1) / (r + 1), square = s * s;
  const Vec series = ((square * (2.0f / 7) + 2.0f / 5) * square + 2.0f / 3) * square + 2;
  return __builtin_convertvector(n, Vec) * 0.69314718f + s * series;
}
