"""The run folder: write, resume, open. Its files are plain data, and opening them executes nothing."""
