"""Writes a specification out as a firmware project."""
