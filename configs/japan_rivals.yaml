# A paper's results section on real data: monthly visitors from China to Japan, 1 to 6 months ahead
dataset: {name: japan_from_china, start: 2011-01, end: 2019-12, holidays: CN}   # downloaded once
keywords:
  - {type: lead_correlation, leads: [1, 2, 3, 4, 5, 6, 7], threshold: 0.5}
  - {type: granger, alpha: 0.05}
  - {type: pca, components: 1}
decomposition: stl
model: svr
compare:
  - svr                                                # the ablation: no decomposition...
  - {type: svr, decomposition: stl, calendar: false}   # ...no calendar; the run adds no keywords itself
  - {type: auto, fold: 3}                              # only the network that never saw this set
  - arima
  - ets
  - theta
  - grey
  - random_forest
  - lightgbm
  - bp
  - lstm
  - gru
  - {type: elm, decomposition: vmd}
split: {test: 24, horizon: 6, step: 1, refit: 12}
repeats: 3
intervals: false
