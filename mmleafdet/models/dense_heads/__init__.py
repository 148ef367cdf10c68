from mmleafdet.models.dense_heads.leafdet import SlimHeadModule
from mmleafdet.models.dense_heads.yolov8 import LeafYOLOv8Head, LeafYOLOv8HeadModule

__all__ = ["LeafYOLOv8Head", "LeafYOLOv8HeadModule", "SlimHeadModule"]
