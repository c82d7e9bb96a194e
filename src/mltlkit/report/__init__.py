"""Text, JSON, JUnit and HTML views of results."""
