"""Datasets on disk and their one in-memory form. Nothing here imports torch."""
