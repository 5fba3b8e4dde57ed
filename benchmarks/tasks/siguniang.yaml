# Visitors to Mount Siguniang, a week ahead
dataset: {name: siguniang, holidays: CN}
model: auto
split: {test: 182, horizon: 7, step: 7, refit: 28}
