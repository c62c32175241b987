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

ALWAYS_INLINE Vec maximum(Vec a, Vec b) { return a > b ? a : b; }

ALWAYS_INLINE float sum_lanes(Vec value) {
  using Quad = float __attribute__((vector_size(16)));
  Quad quads[kLanes / 4], total{};
  memcpy(quads, &value, sizeof(Vec));
  UNROLL for (Quad quad : quads) total += quad;
  return (total[0] + total[2]) + (total[1] + total[3]);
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
