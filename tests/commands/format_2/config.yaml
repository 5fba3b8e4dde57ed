name: park
language: en
dataset:
  path: source/visitors.csv
  holidays:
  - CN
keywords: all
decomposition: null
model:
  type: seasonal_naive
  calendar: true
  season: null
compare: []
split:
  test: 0.1
  horizon: 12
  step: null
  refit: never
predict_horizon: null
repeats: 1
seed: 0
intervals: true
above: 1400.0
keyword_gain: true
figures: []
look_ahead: []
sweep: {}
