"""One module for each format of a table."""
