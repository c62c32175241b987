// The log-likelihood of documents under mixtures of topics, evaluated only at the words they hold.

__device__ float word_probability(Input theta, int64_t row, Input topics, int64_t word) {
  const float *shares = theta.data + row * theta.columns, *chances = topics.data + word * theta.columns;
  float total = 0;
  for (int64_t k = 0; k < theta.columns; ++k) total += shares[k] * chances[k];
  return total + kProbabilityFloor;
}

__global__ void mixture_likelihood_kernel(SparseBatch batch, Input theta, Input topics, float* likelihood,
                                          Output theta_grad) {
  const int64_t row = blockIdx.x;
  float total = 0;
  sum_document(batch, topics, theta_grad.data + row * theta.columns, [&](Term entry) {
    const float probability = word_probability(theta, row, topics, entry.row);
    total += entry.weight * logf(probability);
    return entry.weight / probability;
  });
  total = block_sum(total);
  if (threadIdx.x == 0) likelihood[row] = total;
}

void mixture_likelihood(SparseBatch batch, Input theta, Input topics, float* likelihood, Output theta_grad) {
  launch(mixture_likelihood_kernel, batch.size, batch, theta, topics, likelihood, theta_grad);
}

struct TopicsGradient {
  Input theta, topics;
  const float* grad;
  float* topics_grad;

  __device__ float reweigh(int64_t row, int64_t word, float value) const {
    return value * grad[row] / word_probability(theta, row, topics, word);
  }
  __device__ void finish(int64_t at, float sum, bool) const {
    if (at >= 0) topics_grad[at] = sum;
  }
};

void mixture_likelihood_backward(SparseBatch batch, Input theta, Input topics, const float* grad,
                                 Output topics_grad) {
  sum_by_word(batch, theta, TopicsGradient{theta, topics, grad, topics_grad.data});
}
