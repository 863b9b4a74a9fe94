"""Where methods and metrics are computed: in processes that a method may hang or crash."""
