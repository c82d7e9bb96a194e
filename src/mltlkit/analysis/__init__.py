"""Questions about a specification: explanations, lint and test generation."""
