# What YOLOv5 and YOLOv7 share.
_base_ = "yolo.py"

# Their losses are tiny beside YOLOv8's. AdamW's steps do not depend on that scale, as SGD's do.
recipe = dict(optimizer="adamw")

model = dict(
    bbox_head=dict(
        prior_generator=dict(type="mmdet.YOLOAnchorGenerator", base_sizes="$yolo_anchors", strides=[8, 16, 32]),
        loss_cls=dict(type="mmdet.CrossEntropyLoss", use_sigmoid=True, loss_weight="0.5 * $class_share"),
        loss_obj=dict(type="mmdet.CrossEntropyLoss", use_sigmoid=True, loss_weight="1.0 * $area_share"),
        loss_bbox=dict(type="IoULoss", iou_mode="ciou", bbox_format="xywh", loss_weight=0.05, return_iou=True),
    ),
    test_cfg=dict(nms=dict(iou_threshold=0.6)),
)
