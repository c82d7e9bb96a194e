"""The page that `check --html` writes. Its markup, style and scripts are in `../assets`."""
