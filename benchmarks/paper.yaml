# The ATM paper's comparison: octis-atm compare benchmarks/paper.yaml [--dataset CORPUS]
# A bag of words needs a corpus to count coherence in, as in {path: docword.nytimes.txt.gz, reference: wikipedia.txt}.
datasets: [BBC_News]
models:
  ATM, as published: {name: ATM, preset: paper}
  ATM, by default: ATM
  ETM: ETM
  LDA, the paper's priors: {name: tomotopy.LDA, alpha_sum: 50, eta: 0.01, optim_interval: 0, ranking: probability}
  NVDM: NVDM
  LDA-VAE: octis.NeuralLDA
  ProdLDA: octis.ProdLDA
num_topics: [20, 30, 50, 75, 100]
seeds: 1
metrics:
  NPMI: {name: PalmettoCoherence, measure: NPMI}
  C_P: {name: PalmettoCoherence, measure: C_P}
  C_A: {name: PalmettoCoherence, measure: C_A}
  UCI: {name: PalmettoCoherence, measure: UCI}
  UMass: {name: PalmettoCoherence, measure: UMass}
  Diversity: TopicDiversity
  NPMI, best 50%: {name: PalmettoCoherence, measure: NPMI, best_share: 0.5}
  C_P, best 50%: {name: PalmettoCoherence, measure: C_P, best_share: 0.5}
  C_A, best 50%: {name: PalmettoCoherence, measure: C_A, best_share: 0.5}
  UCI, best 50%: {name: PalmettoCoherence, measure: UCI, best_share: 0.5}
  UMass, best 50%: {name: PalmettoCoherence, measure: UMass, best_share: 0.5}
  NPMI, best 70%: {name: PalmettoCoherence, measure: NPMI, best_share: 0.7}
  C_P, best 70%: {name: PalmettoCoherence, measure: C_P, best_share: 0.7}
  C_A, best 70%: {name: PalmettoCoherence, measure: C_A, best_share: 0.7}
  UCI, best 70%: {name: PalmettoCoherence, measure: UCI, best_share: 0.7}
  UMass, best 70%: {name: PalmettoCoherence, measure: UMass, best_share: 0.7}
  NPMI, best 90%: {name: PalmettoCoherence, measure: NPMI, best_share: 0.9}
  C_P, best 90%: {name: PalmettoCoherence, measure: C_P, best_share: 0.9}
  C_A, best 90%: {name: PalmettoCoherence, measure: C_A, best_share: 0.9}
  UCI, best 90%: {name: PalmettoCoherence, measure: UCI, best_share: 0.9}
  UMass, best 90%: {name: PalmettoCoherence, measure: UMass, best_share: 0.9}
output: ../results/paper
