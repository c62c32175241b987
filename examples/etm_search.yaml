dataset: BBC_News
model: ETM  # octis.ETM is OCTIS's own
hyperparameters:
  batch_size: 128
search_space:
  num_topics: {low: 5, high: 40}
  lr: {low: 0.001, high: 0.02, log: true}
  activation: [relu, tanh]
objective: {name: Coherence, measure: c_npmi}
metrics:
  - TopicDiversity
  - {name: Perplexity, partition: val}
  - {name: PalmettoCoherence, measure: C_P}
trials: 10
runs: 3
