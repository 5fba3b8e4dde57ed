"""The networks that are trained by gradients."""
