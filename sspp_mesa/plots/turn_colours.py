"""The colours of a turn, for figures and the explorer. They are not in `style`, which imports Matplotlib."""

# ColorBrewer's RdBu, evenly spaced from the sharpest right turn (red) to the sharpest left (blue), as in the paper.
TURN_COLOURS = (
    "#67001f",
    "#b2182b",
    "#d6604d",
    "#f4a582",
    "#fddbc7",
    "#f7f7f7",
    "#d1e5f0",
    "#92c5de",
    "#4393c3",
    "#2166ac",
    "#053061",
)
# For the whole circle, at every 30°. A half-turn is the same move either way, so both ends are one dark purple.
_HALF_TURN = "#2e0f3d"
TURN_CYCLE = (_HALF_TURN, "#741038", *TURN_COLOURS[1:-1], "#2f3a85", _HALF_TURN)
NO_DATA = "#bbbbbb"
