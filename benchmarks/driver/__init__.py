"""The driver behind scripts/benchmark."""
