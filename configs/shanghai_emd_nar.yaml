# Hefei study on real data: rides on the Shanghai Metro, over the same 272 days
dataset: {name: shanghai_metro, start: 2018-01-01, end: 2018-09-29, holidays: none}   # downloaded once
decomposition:
  type: emd
  components: 7             # 6 IMFs and a residue
  regroup: {keep: 4}        # the four strongest stay apart, and the rest are summed
  sampling: ordinary        # as published: one decomposition of the training days
model: {type: nar, lags: 4, relative: false, validate_on: samples} # the hidden size is found by trial, for each component
compare:
  - {type: nar, lags: 4, relative: false, validate_on: samples}
split: {test: 7, horizon: 7}
repeats: 10
intervals: false
