"""Every kind of trace, behind the one interface of `source.py`. `opening.py` chooses the kind."""
