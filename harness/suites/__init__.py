"""Suite files, the monitors under test, and the comparison with oracles."""
