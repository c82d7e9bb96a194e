"""Replaces formulas by cheaper ones that give the same verdicts at the same rows."""
