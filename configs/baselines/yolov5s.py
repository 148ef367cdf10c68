_base_ = "../_base_/anchor_yolo.py"

recipe = dict(
    deepen_factor=0.33,
    widen_factor=0.5,
    coco_checkpoint="https://download.openmmlab.com/mmyolo/v0/yolov5/yolov5_s-v61_syncbn_fast_8xb16-300e_coco/yolov5_s-v61_syncbn_fast_8xb16-300e_coco_20220918_084700-86e02187.pth",
)
model = dict(
    backbone=dict(type="YOLOv5CSPDarknet", deepen_factor="$deepen_factor", widen_factor="$widen_factor"),
    neck=dict(
        type="YOLOv5PAFPN",
        deepen_factor="$deepen_factor",
        widen_factor="$widen_factor",
        in_channels=[256, 512, 1024],
        out_channels=[256, 512, 1024],
        num_csp_blocks=3,
    ),
    bbox_head=dict(
        type="YOLOv5Head",
        head_module=dict(type="YOLOv5HeadModule", in_channels=[256, 512, 1024], widen_factor="$widen_factor"),
    ),
)
