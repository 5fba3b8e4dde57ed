"""Small networks, pretrained on simulated and real flows, that say where the level goes next and how sure that is.

`seasons` and `days` turn a series into inputs that have no unit, and `network` turns those into quantiles.
The project's training/ folder makes the weights.
"""
