_base_ = ["mmdet::_base_/models/faster-rcnn_r50_fpn.py", "../_base_/classic.py"]

recipe = dict(
    imagenet_backbone="timm/resnet50.a1_in1k",
    coco_checkpoint="https://download.openmmlab.com/mmdetection/v2.0/faster_rcnn/faster_rcnn_r50_fpn_2x_coco/faster_rcnn_r50_fpn_2x_coco_bbox_mAP-0.384_20200504_210434-a5d8aa15.pth",
)
model = dict(
    backbone=dict(init_cfg=None, frozen_stages="$frozen_stages", norm_eval="$frozen_norms"),
    rpn_head=dict(anchor_generator=dict(scales=["0.25 * $smallest_anchor"])),  # in strides, of which the first is 4
    roi_head=dict(
        bbox_roi_extractor=dict(roi_layer=dict(use_torchvision=True)),
        bbox_head=dict(num_classes="$num_classes"),
    ),
    train_cfg=dict(
        # A small box seldom overlaps an anchor by 0.7, and a few lesions would drown among 512 regions.
        rpn=dict(assigner=dict(pos_iou_thr=0.5, min_pos_iou=0.1)),
        rcnn=dict(sampler=dict(num=128)),
    ),
    test_cfg=dict(
        rpn=dict(nms_pre="$max_proposals", max_per_img="$max_proposals"),
        rcnn=dict(score_thr="$score_floor", max_per_img="$max_detections"),
    ),
)
