"""Writing a test suite for a specification."""
