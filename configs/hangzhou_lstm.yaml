# Hangzhou study: keyword selection, then LSTM against BP and ARIMA (simulated data)
dataset:
  path: ../data/hangzhou/visitors.csv     # simulated; put your own exports in its place
  holidays: none                          # as in the paper
  search:
    - path: ../data/hangzhou/baidu/*
keywords:
  - {type: demand_graph, path: ../data/hangzhou/demand_graph.csv, top: 10}
  - {type: spearman, threshold: 0.77}
  - {type: random_forest, top: 8}
model: {type: lstm, hidden: 64, lags: 14, relative: false, validate_on: samples}  # the paper trains for all 1,000 epochs: early_stopping: false
compare: [{type: bp, relative: false, validate_on: samples}, arima]
split: {test: 0.1, horizon: 1}
# The paper's protocol, as we read it, is look_ahead: [same_period_search, whole_series_selection]
