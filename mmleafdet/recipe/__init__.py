"""From a config, its flags and the facts of the data to a plain MMEngine config."""
