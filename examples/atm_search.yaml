# octis-atm search examples/atm_search.yaml
# With no search_space, the model's own is used. The objective is BackedQuality (docs/metrics.md).
dataset: BBC_News  # an OCTIS folder or any readable file, beside this config or in the working folder
model: ATM
hyperparameters:
  num_topics: 20
trials: 12
