# What all the YOLO models share.
_base_ = ["recipe.py", "data.py", "runtime.py"]

model = dict(
    type="YOLODetector",
    data_preprocessor=dict(type="mmdet.DetDataPreprocessor", mean=[0.0] * 3, std=[255.0] * 3, bgr_to_rgb=True),
    bbox_head=dict(head_module=dict(num_classes="$num_classes", featmap_strides=[8, 16, 32])),
    test_cfg=dict(
        score_thr="$score_floor",
        multi_label=True,
        nms_pre="$max_candidates",
        nms=dict(type="nms", iou_threshold=0.7),
        max_per_img="$max_detections",
    ),
)
