# YOLOv8s with AD-C2f and MultiCat.
_base_ = "../yolov8s_dm.py"

model = dict(neck=dict(c2fe=False))
