"""Reads and writes the `spec.bin` of R2U2 4.2. The main pipeline knows nothing of this format."""
