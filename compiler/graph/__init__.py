"""The core graph, the lowering to it and its delays. Nothing here knows a target."""
