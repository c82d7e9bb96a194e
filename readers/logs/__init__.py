"""One module for each format of time-stamped log. `readers/formats.py` lists them."""
