"""The one import that mends OpenMMLab for today's Python and PyTorch, and registers our modules with MMYOLO.

Name it in ``custom_imports``, and run it in a script before importing mmdet or mmyolo.
"""

import mmleafdet.datasets
import mmleafdet.engine
import mmleafdet.models  # noqa: F401
