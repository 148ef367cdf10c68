"""What it takes to run OpenMMLab on today's Python and PyTorch. Each module gives its reason.

Importing this package installs the mends, so every package of ours that imports mmdet imports it first.
"""

import warnings

from mmleafdet.upstream import config_paths, module_lookup, operators

operators.install()
config_paths.install()
module_lookup.install()
# mmdet leaves out an argument whose default is what it wants.
warnings.filterwarnings("ignore", "torch.meshgrid: in an upcoming release")
