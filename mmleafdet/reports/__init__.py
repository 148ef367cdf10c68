"""Tables, plots, pictures and pages. Nothing here imports torch."""
