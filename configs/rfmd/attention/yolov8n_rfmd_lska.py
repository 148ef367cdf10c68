# YOLOv8-RFMD with LSKA in MDFA's place.
_base_ = "../yolov8n_rfmd.py"

recipe = dict(attention=dict(type="LSKA", size=7))
