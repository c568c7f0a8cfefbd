"""How good a model is: metrics, calibration, and agreement with people's labels."""
