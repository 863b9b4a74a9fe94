"""EMMA, as its authors' released program computes it. Their weights are untried."""
