# Chongqing study on real data: monthly visitors from China to Japan, with 13 Baidu keywords
dataset: {name: japan_from_china, start: 2011-01, end: 2019-12}   # downloaded once
keywords:
  - {type: lead_correlation, leads: [0, 1, 2, 3, 4, 5, 6, 7], threshold: 0.5, regimes: [2014-01]}
decomposition: {type: eemd, trials: 100, components: 6}   # 5 IMFs and a residue
model: {type: bes_elm, hidden: 20, lags: 12, relative: false, validate_on: samples, ridge: 0, eagles: 30, iterations: 100}   # ridge 0: Moore-Penrose
compare:   # each model with and without EEMD, so that its effect is not credited to BES
  - {type: elm, hidden: 20, lags: 12, relative: false, ridge: 0, decomposition: {type: eemd, trials: 100, components: 6}}
  - {type: bp, lags: 12, relative: false, validate_on: samples, decomposition: {type: eemd, trials: 100, components: 6}}
  - {type: bes_elm, hidden: 20, lags: 12, relative: false, validate_on: samples, ridge: 0, eagles: 30, iterations: 100}
  - {type: elm, hidden: 20, lags: 12, relative: false, ridge: 0}
  - {type: bp, lags: 12, relative: false, validate_on: samples}
split: {test: 12, horizon: 1}
repeats: 10
intervals: false
keyword_gain: false
# The paper's protocol, as we read it, is
# look_ahead: [whole_series_decomposition, whole_series_selection, same_period_search]
