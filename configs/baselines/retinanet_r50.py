_base_ = ["mmdet::_base_/models/retinanet_r50_fpn.py", "../_base_/classic.py"]

recipe = dict(
    imagenet_backbone="timm/resnet50.a1_in1k",
    coco_checkpoint="https://download.openmmlab.com/mmdetection/v2.0/retinanet/retinanet_r50_fpn_2x_coco/retinanet_r50_fpn_2x_coco_20200131-fdb43119.pth",
)
model = dict(
    backbone=dict(init_cfg=None, frozen_stages="$frozen_stages", norm_eval="$frozen_norms"),
    bbox_head=dict(
        num_classes="$num_classes",
        anchor_generator=dict(octave_base_scale="0.125 * $smallest_anchor"),  # in strides, of which the first is 8
    ),
    # Small anchors lie far apart for their size, so fewer of them overlap a box by 0.5.
    train_cfg=dict(assigner=dict(pos_iou_thr=0.4, neg_iou_thr=0.3, min_pos_iou=0.01)),
    test_cfg=dict(score_thr="$score_floor", nms_pre="$max_proposals", max_per_img="$max_detections"),
)
