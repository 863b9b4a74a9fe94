"""Plumbing that knows nothing of fusion."""
