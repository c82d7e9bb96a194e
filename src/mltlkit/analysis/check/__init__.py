"""Checking traces requirement by requirement, with contracts and triggers as the user thinks of them."""
