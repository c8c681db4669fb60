"""Trackers' files, read, cleaned and cut into the steps that simulated agents take."""

from sspp_mesa.tracks.cleaning import clean_tracks
from sspp_mesa.tracks.reading import read_tracks

__all__ = ["clean_tracks", "read_tracks"]
