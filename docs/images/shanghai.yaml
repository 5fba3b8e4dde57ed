# The run behind report.png and predict.png. docs/reports.md has the commands.
name: Shanghai Metro
dataset: {name: shanghai_metro, holidays: CN}
model: auto
compare: [ets, bp]
split: {test: 364, horizon: 7}
