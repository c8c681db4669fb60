"""Groups of fish in open water: Zaera, Cliff & Bruten 1996. Lengths are in body diameters, and time in steps."""
