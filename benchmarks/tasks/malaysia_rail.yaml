# Rides on the Kelana Jaya line, a week ahead
dataset: {name: malaysia_rail, holidays: MY-KUL}
model: auto
split: {test: 364, horizon: 7, step: 7, refit: 28}
