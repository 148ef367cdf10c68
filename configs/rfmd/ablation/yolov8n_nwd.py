# YOLOv8n with the NWD loss: the full model, less its blocks.
_base_ = "../yolov8n_rfmd.py"

recipe = dict(rfca=None, attention=None, adown=False)
