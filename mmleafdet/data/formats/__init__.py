"""One module a label format. Each reads label files into ``Record``s, and writes a ``Dataset`` back."""
