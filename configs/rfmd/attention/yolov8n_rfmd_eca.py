# YOLOv8-RFMD with ECA in MDFA's place.
_base_ = "../yolov8n_rfmd.py"

recipe = dict(attention=dict(type="ECA"))
