# What each of ATM's defaults adds: octis-atm compare benchmarks/ablations.yaml
datasets: [BBC_News, 20ng, M10]
models:
  The default: ATM
  Its start, untrained: {name: ATM, num_iterations: 1, generator_lr: 1.0e-12}
  Three times as long: {name: ATM, num_iterations: 300}
  One run: {name: ATM, runs: 1}
  No extra topics to merge: {name: ATM, oversampling: 1}
  Not settled: {name: ATM, settle: false, runs: 1, oversampling: 1}
  Copies kept: {name: ATM, skip_copies: false}
  Sharpness 0: {name: ATM, sharpness: 0}
  Sharpness 1: {name: ATM, sharpness: 1}
  A random start: {name: ATM, start: random}
  Uniform sampling: {name: ATM, sampling: uniform}
  Plain TF-IDF: {name: ATM, tf_power: 1, idf_power: 1}
seeds: 3
output: ../results/ablations
