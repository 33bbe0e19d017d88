"""The grid of cells that every encoder makes and every map is drawn on."""

GRID = 14
CELLS = GRID * GRID  # the paper's L
COLOUR_BINS = 64  # numbers in a cell's colour histogram
