# YOLOv8s with AD-C2f.
_base_ = "../yolov8s_dm.py"

model = dict(neck=dict(multicat=False, c2fe=False))
