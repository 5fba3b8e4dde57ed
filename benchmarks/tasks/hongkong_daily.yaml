# Mainland visitors to Hong Kong, a week ahead
dataset: {name: hongkong_daily, holidays: CN}
model: auto
split: {test: 364, horizon: 7, step: 7, refit: 28}
