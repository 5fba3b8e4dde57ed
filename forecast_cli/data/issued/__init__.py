"""Files of what is issued before its date: bookings on hand, and others' forecasts."""
