"""Comparing models: a study's runs, from planning to their results."""
