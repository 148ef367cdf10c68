"""Photos, boxes and the one result type. Nothing here imports torch."""
