// What a device must implement. Arguments arrive checked (see ops/), as plain pointers and sizes.
#pragma once

#include <cstdint>

// Marks the code in shared/, which each back end includes inside its own namespace.
#ifdef __CUDACC__
#define PORTABLE __host__ __device__
#else
#define PORTABLE
#endif

namespace octis_atm {

// Row-major and contiguous.
template <class T>
struct Matrix {
  T* data;
  int64_t rows, columns;
};
using Input = Matrix<const float>;
using Output = Matrix<float>;

struct StridedInput {
  const float* data;
  int64_t rows, columns, row_stride, column_stride;
};

// Chosen rows of a CSR count matrix. An entry's value is count * word_weights[word], divided by
// the row's total when `normalize` is set.
struct SparseBatch {
  const int64_t* indptr;
  const int32_t* indices;
  const float* counts;
  const float* word_weights;
  const int64_t* rows;
  int64_t size, num_words, num_documents, num_entries;
  bool normalize;
};

struct AdamStep {
  float *parameter, *mean, *square;
  const float* clock;  // {steps taken, this one included; factor on the rate}
  double rate, beta1, beta2, epsilon, l2, decay;
};

struct CriticHead {
  Input real, fake;  // first-layer products, before the bias
  const float *bias, *weight, *gram, *epsilon;
  float leak, penalty;
  float *real_grad, *fake_grad, *penalty_map, *bias_grad, *weight_grad, *losses;
};

struct NormalizedLayer {
  Output activation;
  const float *bias, *scale, *shift;
  float leak, momentum, epsilon;
  float *running_mean, *running_variance, *inverse_deviation, *normalized, *hidden;
};

struct NormalizedLayerGrad {
  const float *activation, *normalized, *inverse_deviation, *scale;
  float leak;
  Output grad;
  float *bias_grad, *scale_grad, *shift_grad;
};

struct GeneratorLoss {
  Input fake;
  const float *bias, *weight;
  float leak;
  float *grad, *loss;
};

struct DrawKey {
  const int64_t* seed_and_step;
  int64_t stream;
};

// Keeps the logarithm of a word's probability finite.
constexpr float kProbabilityFloor = 1e-12f;

struct Kernels {
  void (*matmul)(StridedInput a, StridedInput b, Output out, bool accumulate);
  void (*word_softmax)(Input hidden, Input embeddings, const float* bias, Output out);
  void (*word_softmax_backward)(Input probabilities, Output grad, float* bias_grad);
  void (*tfidf_batch)(SparseBatch batch, Output real);
  void (*tfidf_interpolate)(SparseBatch batch, const float* fake, const float* epsilon, Output real,
                            Output between);
  void (*sparse_linear)(SparseBatch batch, Input weight, Output out);
  void (*sparse_linear_backward)(SparseBatch batch, Input grad, Output weight_grad);
  void (*sparse_linear_adam)(SparseBatch batch, Input grad, AdamStep step);
  void (*mixture_likelihood)(SparseBatch batch, Input theta, Input topics, float* likelihood,
                             Output theta_grad);
  void (*mixture_likelihood_backward)(SparseBatch batch, Input theta, Input topics,
                                      const float* grad, Output topics_grad);
  void (*critic_head)(CriticHead head);
  void (*adam)(const float* grad, int64_t size, AdamStep step);
  void (*draw_uniform)(DrawKey key, float* out, int64_t size);
  void (*draw_normal)(DrawKey key, float* out, int64_t size);
  void (*draw_choices)(DrawKey key, const double* bounds, int64_t num_bounds, int64_t* out, int64_t size);
  void (*draw_dirichlet)(DrawKey key, float alpha, bool balanced, Output theta);
  void (*normalized_layer)(NormalizedLayer layer);
  void (*normalized_layer_backward)(NormalizedLayerGrad layer);
  void (*generator_loss)(GeneratorLoss job);
  void (*copy)(StridedInput source, float* target);
  void (*count_step)(float* clock);
};

// The members above, in order, for filling a table.
#define OCTIS_ATM_EACH_KERNEL(F)                                                                        \
  F(matmul) F(word_softmax) F(word_softmax_backward) F(tfidf_batch) F(tfidf_interpolate)                \
  F(sparse_linear) F(sparse_linear_backward) F(sparse_linear_adam) F(mixture_likelihood)                \
  F(mixture_likelihood_backward) F(critic_head) F(adam) F(draw_uniform) F(draw_normal) F(draw_choices)  \
  F(draw_dirichlet) F(normalized_layer) F(normalized_layer_backward) F(generator_loss) F(copy) F(count_step)
#define OCTIS_ATM_BY_NAME(name) name,

}  // namespace octis_atm
