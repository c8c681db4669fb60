"""The `sspp` command. Each file holds one `command`, and imports what is slow only when it runs."""
