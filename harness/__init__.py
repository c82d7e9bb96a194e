"""Everything that judges or reports on a monitor."""
