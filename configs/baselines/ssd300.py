_base_ = ["mmdet::_base_/models/ssd300.py", "../_base_/classic.py"]

recipe = dict(
    imgsz=300,
    fixed_imgsz=300,
    lr=dict(sgd=0.001, adamw=0.0001),
    imagenet_backbone="timm/vgg16.tv_in1k",
    coco_checkpoint="https://download.openmmlab.com/mmdetection/v2.0/ssd/ssd300_coco/ssd300_coco_20210803_015428-d231a06e.pth",
    coco_pixel_std=1,
)
model = dict(
    data_preprocessor=dict(std=[58.395, 57.12, 57.375]),  # what this VGG was trained with
    backbone=dict(init_cfg=None),
    bbox_head=dict(
        type="mmyolo.MendedSSDHead",
        num_classes="$num_classes",
        anchor_generator=dict(min_sizes="$ssd_min_sizes", max_sizes="$ssd_max_sizes"),
    ),
    train_cfg=dict(assigner=dict(pos_iou_thr=0.4, neg_iou_thr=0.4)),
    test_cfg=dict(score_thr="$score_floor", nms_pre="$max_proposals", max_per_img="$max_detections"),
)
