# China inbound study on real data: all arrivals in Macau, over the same 30 months
dataset: {name: macau, target: arrival global, search: [], start: 2011-11, end: 2014-04}   # downloaded once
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
