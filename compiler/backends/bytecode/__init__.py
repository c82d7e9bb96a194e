"""Bytecode for the C core: registers, buffers, costs and the exported firmware project."""
