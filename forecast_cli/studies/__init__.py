"""The four papers: their printed figures, claims and table layouts."""
