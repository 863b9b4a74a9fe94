"""Draws the synthetic pairs of `demo`, which ship with the package as PNG files."""
