"""DIDFuse, as its authors' released program computes it."""
