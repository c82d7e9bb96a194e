"""Everything that judges a monitor."""
