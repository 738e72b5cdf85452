"""Where the released modules of `sampling` are now."""

MOVED = {"sampling.margins": "sampling.base", "sampling.terrain": "sampling.margin_model"}
RENAMED = {"Terrain": "MarginModel", "Survey": "MarginModelFitter"}
