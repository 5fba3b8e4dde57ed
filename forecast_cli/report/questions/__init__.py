"""A question that only some runs answer has one module, with its sentences, its tables and its chart."""
