# YOLOv8n with RFMD blocks.
_base_ = "../../baselines/yolov8n.py"

model = dict(
    backbone=dict(type="RFMDBackbone", adown=False),
    neck=dict(type="RFMDNeck", adown=False),
)
