"""Text to typed formulas: parsing, name resolution and type checking."""
