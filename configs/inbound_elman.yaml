# China inbound study: an Elman network against BP and ARIMA, on 30 months (simulated data)
dataset:
  path: ../data/inbound/visitors.csv      # simulated; put your own export in its place
model:
  type: elman
  lags: 9                   # three rows of three months predict the next row
  block: 3
  relative: false           # the values themselves, as published
  early_stopping: false     # six samples leave none to validate on
  tune: {hidden: [7, 11, 14, 18]}
compare:
  - {type: bp, lags: 9, relative: false, validate_on: samples}
  - arima
split: {test: 3, horizon: 3}
repeats: 10
intervals: false
# The paper chooses the hidden size on the test months: look_ahead: [tune_on_test]
