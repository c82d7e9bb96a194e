"""Suite files, the comparison with oracles, and the results."""
