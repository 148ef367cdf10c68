"""Leaf-disease detection on MMYOLO and MMDetection.

Importing this package is instant. ``import mmleafdet.register`` loads torch, mends OpenMMLab and registers the modules.
"""

__version__ = "0.1.0"
