"""Figures for a paper: each function returns a Matplotlib figure."""
