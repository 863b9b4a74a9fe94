"""Whether a lead is more than chance, as numbers. Tables and figures only lay these out."""
