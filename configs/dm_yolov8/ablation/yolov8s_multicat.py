# YOLOv8s with MultiCat.
_base_ = "../yolov8s_dm.py"

model = dict(backbone=dict(ad_c2f_stages=()), neck=dict(c2fe=False))
