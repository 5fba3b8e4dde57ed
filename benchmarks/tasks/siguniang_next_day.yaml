# Visitors to Mount Siguniang, a day ahead
dataset: {name: siguniang, holidays: CN}
model: auto
split: {test: 182, horizon: 1, step: 1, refit: 28}
