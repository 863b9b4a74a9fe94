"""Filters and multi-scale transforms that several methods share."""
