"""Scripts that test the tests. Each runs as `PYTHONPATH=tests python -m faults.NAME`."""
