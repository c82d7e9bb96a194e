"""The C monitor and the only Python code that calls it."""
