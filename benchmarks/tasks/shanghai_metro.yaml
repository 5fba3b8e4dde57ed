# Shanghai Metro rides, a week ahead
dataset: {name: shanghai_metro, holidays: CN}
model: auto
split: {test: 364, horizon: 7, step: 7, refit: 28}
