"""The static back end: C that is written for one spec, with no bytecode, loader or arena."""
