// The log-likelihood of documents under mixtures of topics, evaluated only at the words they hold.

// Eight neighbouring lanes share a term, and so read whole 32-byte sectors of its row.
constexpr int kLanesForATerm = 8;

// The whole block calls this. Each term's weight becomes reweigh(term, its probability), which is the product
// of `shared_row` with the term's row of the table.
template <class Reweigh>
__device__ void reweigh_by_probability(Term* terms, int count, const float* shared_row, Input table, Reweigh reweigh) {
  const int part = threadIdx.x % kLanesForATerm;
  for (int first = 0; first < count; first += kThreads / kLanesForATerm) {
    const int place = first + threadIdx.x / kLanesForATerm;
    float total = 0;
    if (place < count) {
      const float* row = table.data + terms[place].row * table.columns;
      for (int64_t k = part; k < table.columns; k += kLanesForATerm) total += shared_row[k] * row[k];
    }
    total = join_lanes(total, Sum{}, kLanesForATerm);
    if (place < count && part == 0) terms[place].weight = reweigh(terms[place], total + kProbabilityFloor);
  }
  __syncthreads();
}

__global__ void mixture_likelihood_kernel(SparseBatch batch, Input theta, Input topics, float* likelihood,
                                          Output theta_grad) {
  const int64_t row = blockIdx.x;
  float total = 0;
  sum_document(batch, topics, theta_grad.data + row * theta.columns, [&](Term* terms, int count) {
    reweigh_by_probability(terms, count, theta.data + row * theta.columns, topics, [&](Term word, float probability) {
      total += word.weight * logf(probability);
      return word.weight / probability;
    });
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

  __device__ void reweigh(Term* terms, int count, int64_t word) const {
    reweigh_by_probability(terms, count, topics.data + word * topics.columns, theta, [&](Term term, float probability) {
      return term.weight * grad[term.row] / probability;
    });
  }
  __device__ void finish(int64_t at, float sum, bool) const {
    if (at >= 0) topics_grad[at] = sum;
  }
};

void mixture_likelihood_backward(SparseBatch batch, Input theta, Input topics, const float* grad,
                                 Output topics_grad) {
  sum_by_word(batch, theta, TopicsGradient{theta, topics, grad, topics_grad.data});
}
