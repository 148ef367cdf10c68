"""What it takes to run OpenMMLab on today's PyTorch. Each module gives its reason.

Importing this package installs the mends, so every package of ours that imports mmdet imports it first.
"""

from mmleafdet.upstream import config_paths, operators

operators.install()
config_paths.install()
