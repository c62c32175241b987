# What each of ATM's defaults adds: octis-atm compare benchmarks/ablations.yaml
datasets: [BBC_News, 20ng, M10]
models:
  The default: ATM
  Its start, untrained: {name: ATM, num_iterations: 1, generator_lr: 1.0e-12}
  A random start: {name: ATM, start: random}
  Uniform sampling: {name: ATM, sampling: uniform}
  No focus: {name: ATM, focus: 0}
  Plain TF-IDF: {name: ATM, tf_power: 1, idf_power: 1}
  No critic decay: {name: ATM, critic_decay: 0}
  A critic of 64 units: {name: ATM, critic_size: 64}
  A constant rate, and the last topics: {name: ATM, lr_decay: 0, averaging: 0}
seeds: 3
output: ../results/ablations
