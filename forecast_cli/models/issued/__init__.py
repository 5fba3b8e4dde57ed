"""Models of what is issued before its date: bookings on hand, and forecasts such as the weather."""
