"""Methods that are not trained end to end. Each module here declares its own."""
