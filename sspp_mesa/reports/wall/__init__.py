"""The wall model's part of reports and replays."""
