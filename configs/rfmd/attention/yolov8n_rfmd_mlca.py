# YOLOv8-RFMD with MLCA in MDFA's place.
_base_ = "../yolov8n_rfmd.py"

recipe = dict(attention=dict(type="MLCA"))
