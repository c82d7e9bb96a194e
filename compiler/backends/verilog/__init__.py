"""A monitor as Verilog: a library of modules in `assets/library/`, and a generated top that wires them."""
