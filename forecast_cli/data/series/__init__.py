"""From a Table to series: which rows count, their long frame of observations, and the flow that they add up to."""
