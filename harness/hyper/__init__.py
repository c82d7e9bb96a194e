"""Exhaustive and random searches for a wrong, early or late verdict."""
