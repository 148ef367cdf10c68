# YOLOv8s, with the cucumber paper's recipe.
_base_ = "../_base_/yolov8.py"

recipe = dict(
    widen_factor=0.5,
    epochs=120,
    batch=20,
    default_data="data/cucumber",
    paper_classes=2,
    coco_checkpoint="https://download.openmmlab.com/mmyolo/v0/yolov8/yolov8_s_syncbn_fast_8xb16-500e_coco/yolov8_s_syncbn_fast_8xb16-500e_coco_20230117_180101-5aa5f0f1.pth",
)
