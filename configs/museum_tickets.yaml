# A museum's visitors from its advance tickets and the weather forecast, two weeks ahead (simulated data)
dataset:
  path: ../data/tickets/visitors.csv      # simulated; put your own exports in their place
  bookings: ../data/tickets/bookings.csv  # what was on hand for each date, each evening
  forecasts: ../data/tickets/weather.csv  # the rain, as it was forecast up to three days ahead
  holidays: CN
model: auto
split: {test: 112, horizon: 14, step: 7, refit: 56}
