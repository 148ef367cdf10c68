# YOLOv8-RFMD with EMA in MDFA's place.
_base_ = "../yolov8n_rfmd.py"

recipe = dict(attention=dict(type="EMA", groups=8))
