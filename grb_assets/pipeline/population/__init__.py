"""The population network, and its benchmark."""
