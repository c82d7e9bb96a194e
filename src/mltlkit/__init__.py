"""Runtime verification of MLTL and ptMLTL requirements."""
