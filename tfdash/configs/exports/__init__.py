"""A message written out: in a standard form, or for the program that will take it."""
