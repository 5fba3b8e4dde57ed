# Visitors from China to Japan, three months ahead
dataset: {name: japan_from_china, holidays: CN}
model: auto
split: {test: 24, horizon: 3, step: 1, refit: 1}
