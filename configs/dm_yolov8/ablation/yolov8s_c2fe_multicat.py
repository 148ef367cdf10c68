# YOLOv8s with C2fe and MultiCat.
_base_ = "../yolov8s_dm.py"

model = dict(backbone=dict(ad_c2f_stages=()))
