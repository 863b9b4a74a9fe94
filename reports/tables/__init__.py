"""Tables for a paper: each function returns a `fusionmetrics.tables.Table`."""
