"""Training for the networks whose weights the package ships."""
