"""The population network that forecasts a curve: its inputs, its training and its result."""
