"""The population BiLSTM: its inputs, its network and its training."""
