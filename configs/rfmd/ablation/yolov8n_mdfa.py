# YOLOv8n with MDFA after each stock bottleneck.
_base_ = "../../baselines/yolov8n.py"

model = dict(
    backbone=dict(type="RFMDBackbone", block=dict(rfca=None), adown=False),
    neck=dict(type="RFMDNeck", block=dict(rfca=None), adown=False),
)
