# A park's four gates and their total, a month ahead (simulated data)
dataset:
  path: ../data/network/gates.csv         # simulated; put your own export in its place
  series: all                             # every column of numbers
  total: true
  holidays:
    - CN
    - ../data/network/days.csv            # closures and events
model: auto
split: {test: 112, horizon: 28, step: 28, refit: 28}
