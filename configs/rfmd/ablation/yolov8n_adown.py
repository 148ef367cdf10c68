# YOLOv8n with ADown.
_base_ = "../../baselines/yolov8n.py"

model = dict(
    backbone=dict(type="RFMDBackbone", block=dict(rfca=None, attention=None)),
    neck=dict(type="RFMDNeck", block=dict(rfca=None, attention=None)),
)
