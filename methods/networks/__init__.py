"""Other authors' networks, and the runtime that all networks share."""
