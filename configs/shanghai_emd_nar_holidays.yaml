# What China's holiday calendar gains the Hefei study, on the real Shanghai Metro
# Only `holidays` differs from shanghai_emd_nar.yaml. Run both, and give the two folders to `forecast compare`.
dataset:
  name: shanghai_metro      # downloaded once
  start: 2018-01-01
  end: 2018-09-29           # the test week holds Mid-Autumn and a make-up Saturday
  holidays: CN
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
