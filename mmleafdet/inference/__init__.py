"""Prediction and export. An exported model runs without torch.

>>> model = Detector("work_dirs/yolov8n_rfmd/best.pth")
>>> results = model("photos/")
"""

import os

# The runtimes and NNCF read these as they are imported, which only this package does.
os.environ.update(OPENVINO_TELEMETRY_OPTOUT="1", ORT_DISABLE_TELEMETRY="1")

from mmleafdet.core.errors import InputError
from mmleafdet.core.prediction import Prediction
from mmleafdet.inference.detector import Detector

__all__ = ["Detector", "InputError", "Prediction"]
