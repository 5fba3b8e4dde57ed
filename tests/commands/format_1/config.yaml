name: inbound
dataset:
  path: source/visitors.csv
keywords: all
decomposition: null
model:
  type: naive
compare: []
split:
  test: 3
  horizon: 3
  step: null
  refit: never
repeats: 1
seed: 0
intervals: true
keyword_gain: true
look_ahead: []
sweep: {}
