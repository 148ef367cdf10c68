"""The commands. Each module has ``add_arguments`` and ``run``, and imports what is slow inside ``run``."""
