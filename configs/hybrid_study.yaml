# The usual hybrid of this literature on six public sets, with and without look-ahead, beside its parts and a control.
# CEEMDAN, regrouped by sample entropy. VMD splits the fastest group, for ELMs that a swarm tunes. An LSTM takes the
# middle group, and ARIMA the trend. The budgets are small: for a paper, raise `trials`, `evaluations` and `repeats`.
datasets:
  shanghai: {name: shanghai_metro, start: 2018-07, holidays: CN}
  siguniang: {name: siguniang, search: [], holidays: CN}
  hongkong: {name: hongkong_daily, start: 2024-01, search: [], holidays: CN}
  malaysia: {name: malaysia_rail, start: 2024-06, holidays: MY-KUL}
  japan: {name: japan_from_china, search: [], holidays: CN, split: {test: 24}}
  macau: {name: macau, search: [], holidays: CN, split: {test: 24}}
split: {test: 56, horizon: 1}

decomposition: &hybrid
  type: ceemdan
  trials: 30
  regroup: {by: entropy, groups: 3}
  again: {component: 1, type: vmd, components: 3}
  models:
    2: &lstm {type: lstm, hidden: 16, epochs: 30, batch: 64, learning_rate: 0.01}
    residue: {type: arima, order: [2, 1, 0], seasonal_order: [0, 0, 0], calendar: false}
model: &elm
  type: elm
  name: hybrid
  tune:
    hidden: {from: 4, to: 100}
    ridge: {from: 0.001, to: 10, log: true}
  optimiser: {type: pso, evaluations: 12}

compare:
  # The control: as many evaluations, drawn at random.
  - {<<: *elm, name: hybrid-random, decomposition: *hybrid, optimiser: {type: random, evaluations: 12}}
  # The plain parts, and the default.
  - {<<: *elm, name: elm}
  - *lstm
  - arima
  - {type: auto, fold: 3}   # only the network that was trained on none of these sets

look_ahead: whole_series_decomposition
repeats: 3
intervals: false
