# The mulberry paper's "YOLOv5s" is under 5.45 MB, which only this size is.
_base_ = "yolov5s.py"

recipe = dict(
    widen_factor=0.25,
    coco_checkpoint="https://download.openmmlab.com/mmyolo/v0/yolov5/yolov5_n-v61_syncbn_fast_8xb16-300e_coco/yolov5_n-v61_syncbn_fast_8xb16-300e_coco_20220919_090739-b804c1ad.pth",
)
