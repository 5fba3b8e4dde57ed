"""Makes the weights in forecast_cli/models/flownet/weights. docs/auto.md says what they see."""
