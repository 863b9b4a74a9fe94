"""U2Fusion, as its authors' released program computes it."""
