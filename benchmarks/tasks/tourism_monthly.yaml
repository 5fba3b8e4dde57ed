# The Tourism competition's 366 monthly series, two years ahead
dataset: {name: tourism_monthly}
model: auto
split: {test: 24, horizon: 24}
