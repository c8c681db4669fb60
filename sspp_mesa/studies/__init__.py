"""What joins models, search, store and plots into things that users ask for."""
