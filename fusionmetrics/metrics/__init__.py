"""The built-in metrics. Every module here is imported by the catalogue."""
