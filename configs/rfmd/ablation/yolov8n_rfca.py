# YOLOv8n with RFMD blocks that have no MDFA.
_base_ = "../../baselines/yolov8n.py"

model = dict(
    backbone=dict(type="RFMDBackbone", block=dict(attention=None), adown=False),
    neck=dict(type="RFMDNeck", block=dict(attention=None), adown=False),
)
