"""Zaera, Cliff & Bruten 1996: fish that disperse and gather, but do not school."""
