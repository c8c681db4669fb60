"""The group model's part of reports and replays."""
