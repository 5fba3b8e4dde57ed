# Mainland visitors to Hong Kong, four weeks ahead
dataset: {name: hongkong_daily, holidays: CN}
model: auto
split: {test: 364, horizon: 28, step: 28, refit: 28}
