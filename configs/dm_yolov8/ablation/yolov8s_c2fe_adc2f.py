# YOLOv8s with C2fe and AD-C2f.
_base_ = "../yolov8s_dm.py"

model = dict(neck=dict(multicat=False))
