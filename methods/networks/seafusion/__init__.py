"""SeAFusion, as its authors' released program computes it."""
