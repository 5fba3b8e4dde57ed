# Hefei study: EMD, then a NAR network per component, for a week of metro rides (simulated data)
dataset:
  path: ../data/hefei/ridership.csv       # simulated; put your own export in its place
  holidays: none                          # as in the paper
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
