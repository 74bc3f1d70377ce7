"""A function in a Python file, traced into the same scalar graph that a formula gives."""
