"""Our own study of the group model: schools that evolve from fear of a hunter, and the selfish herd."""
