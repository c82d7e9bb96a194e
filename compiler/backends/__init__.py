"""One folder for each thing that a spec is compiled to."""
