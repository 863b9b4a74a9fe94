"""GRPAFusion (Wang et al., Entropy 25(1):169, 2023), rebuilt from the paper's text."""
