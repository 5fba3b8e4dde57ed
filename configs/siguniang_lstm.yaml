# Hangzhou study on real data: daily visitors to Mount Siguniang, with 8 Baidu keywords
dataset: {name: siguniang, holidays: none}   # downloaded once
keywords:
  - {type: spearman, threshold: 0.77}
  - {type: random_forest, top: 8}
model: {type: lstm, hidden: 64, lags: 14, relative: false, validate_on: samples}  # the paper trains for all 1,000 epochs: early_stopping: false
compare: [{type: bp, relative: false, validate_on: samples}, arima]
split: {test: 0.1, horizon: 1}
# The paper's protocol, as we read it, is look_ahead: [same_period_search, whole_series_selection]
