dataset: planted
hyperparameters: {num_topics: 4, num_iterations: 60, generator_size: 8, critic_size: 8}
trials: 2
runs: 1
output: v1-search
