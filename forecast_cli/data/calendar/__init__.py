"""Days off, breaks and events, as columns that are known in advance."""
