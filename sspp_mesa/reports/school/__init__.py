"""The school model's part of reports and replays."""
