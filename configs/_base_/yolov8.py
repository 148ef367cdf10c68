_base_ = "yolo.py"

recipe = dict(deepen_factor=0.33, widen_factor=0.25, last_stage_channels=1024)

_size = dict(deepen_factor="$deepen_factor", widen_factor="$widen_factor")
_channels = [256, 512, "$last_stage_channels"]
model = dict(
    backbone=dict(type="YOLOv8CSPDarknet", last_stage_out_channels="$last_stage_channels", **_size),
    neck=dict(type="YOLOv8PAFPN", in_channels=_channels, out_channels=_channels, **_size),
    bbox_head=dict(
        type="LeafYOLOv8Head",
        head_module=dict(type="LeafYOLOv8HeadModule", in_channels=_channels, widen_factor="$widen_factor"),
        loss_cls=dict(type="mmdet.CrossEntropyLoss", use_sigmoid=True, reduction="none", loss_weight=0.5),
        loss_bbox=dict(
            type="IoULoss", iou_mode="ciou", bbox_format="xyxy", reduction="sum", loss_weight=7.5, return_iou=False
        ),
        loss_dfl=dict(type="mmdet.DistributionFocalLoss", loss_weight=1.5 / 4),  # summed over the four sides
    ),
    train_cfg=dict(assigner=dict(type="LesionAssigner", topk=10, alpha=0.5, beta=6.0, min_side=16)),
)
del _size, _channels
