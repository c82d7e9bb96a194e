"""The verdict rules in z3. Shares no code with the compiler's passes or the C core."""
