"""How far each verdict is from flipping, in the signals' own units."""
