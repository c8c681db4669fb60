"""The models, and what they share. `table` lists them."""
