# DM-YOLOv8: AD-C2f in the backbone, MultiCat and C2fe in the neck.
_base_ = "../baselines/yolov8s.py"

model = dict(
    backbone=dict(type="DMBackbone", ad_c2f_stages=(4,)),
    neck=dict(type="DMNeck", multicat=True, c2fe=True),
)
