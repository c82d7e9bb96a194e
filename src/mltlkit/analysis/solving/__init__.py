"""Finding a trace on which a formula is true, or proving that there is none. Serves lint and gen."""
