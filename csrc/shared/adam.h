// Adam's update of one parameter.

struct AdamRule {
  float beta1, beta2, rest1, rest2, epsilon, l2, keep, step_size, root_correction;

  PORTABLE static AdamRule of(const AdamStep& step) {
    const double steps = step.clock[0], rate = step.rate * step.clock[1];
    return {float(step.beta1),
            float(step.beta2),
            float(1 - step.beta1),
            float(1 - step.beta2),
            float(step.epsilon),
            float(step.l2),
            float(1 - rate * step.decay),
            float(rate / (1 - pow(step.beta1, steps))),
            float(1 / sqrt(1 - pow(step.beta2, steps)))};
  }

  PORTABLE void operator()(float grad, float& parameter, float& mean, float& square) const {
    const float g = grad + l2 * parameter;
    const float m = mean = beta1 * mean + rest1 * g;
    const float v = square = beta2 * square + rest2 * g * g;
    parameter = keep * parameter - step_size * m / (sqrtf(v) * root_correction + epsilon);
  }
};
