# YOLOv8n, with the mulberry paper's recipe.
_base_ = "../_base_/yolov8.py"

recipe = dict(
    coco_checkpoint="https://download.openmmlab.com/mmyolo/v0/yolov8/yolov8_n_syncbn_fast_8xb16-500e_coco/yolov8_n_syncbn_fast_8xb16-500e_coco_20230114_131804-88c11cdb.pth",
)
