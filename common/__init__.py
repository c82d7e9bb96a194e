"""Types and tables that every layer shares. Imports nothing from the other layers."""
