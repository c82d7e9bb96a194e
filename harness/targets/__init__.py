"""The compilers and monitors under test, and the processes that they run in."""
