# The README's quality table. `python benchmarks/yardstick.py` builds these datasets and runs it.
datasets:
  blend: {path: ../results/yardstick-datasets/blend, num_topics: 10}
  BBC_News: ../results/yardstick-datasets/BBC_News
  BBC_News, skewed: {path: ../results/yardstick-datasets/BBC_News-skewed, num_topics: 10}
  20ng: ../results/yardstick-datasets/20ng
  20ng, skewed: ../results/yardstick-datasets/20ng-skewed
  reuters: {path: ../results/yardstick-datasets/reuters, num_topics: 30}
  DBPedia_IT: ../results/yardstick-datasets/DBPedia_IT
  M10: ../results/yardstick-datasets/M10
models:
  ATM: ATM
  ETM: ETM
  LDA: tomotopy.LDA
  NMF: sklearn.NMF
num_topics: 20
seeds: 3
sample: 0.9
threads: 2
metrics:
  quality: TopicQuality
  backed: Backing
  weakest: {name: Backing, quantile: 0.1}
  share_error: ShareError
  mix_error: MixError
  nmi: LabelAgreement
  accuracy: LabelAccuracy
  steady: Steadiness
output: ../results/yardstick
