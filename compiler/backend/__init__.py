"""Typed formulas to bytecode: lowering, buffer sizing and encoding."""
