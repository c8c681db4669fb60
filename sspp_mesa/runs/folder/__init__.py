"""The run folder. Its files are plain data, and opening them executes nothing."""
