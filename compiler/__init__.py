"""Turns specification text into bytecode."""
