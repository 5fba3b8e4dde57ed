# Mainland arrivals in Macau, three months ahead
dataset: {name: macau, holidays: CN}
model: auto
split: {test: 24, horizon: 3, step: 1, refit: 1}
