name: gates
title: null
language: en
dataset:
  path: ../gates.csv
  series: gate
  total: true
  holidays:
  - CN
keywords: all
decomposition: null
model:
  type: ets
  calendar: true
  error: null
  trend: null
  seasonal: null
  season: null
compare: []
split:
  test: 7
  horizon: 7
  step: null
  refit: never
predict_horizon: null
repeats: 1
seed: 0
intervals: true
above: null
by: null
goals: {}
keyword_gain: true
figures: []
look_ahead: []
sweep: {}
