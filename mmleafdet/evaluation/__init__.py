"""The one evaluator, which imports no torch, and the cost of a model."""
