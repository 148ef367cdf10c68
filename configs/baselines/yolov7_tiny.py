_base_ = "../_base_/anchor_yolo.py"

recipe = dict(
    coco_checkpoint="https://download.openmmlab.com/mmyolo/v0/yolov7/yolov7_tiny_syncbn_fast_8x16b-300e_coco/yolov7_tiny_syncbn_fast_8x16b-300e_coco_20221126_102719-0ee5bbdf.pth",
)
model = dict(
    backbone=dict(type="YOLOv7Backbone", arch="Tiny", act_cfg=dict(type="LeakyReLU", negative_slope=0.1)),
    neck=dict(
        type="YOLOv7PAFPN",
        is_tiny_version=True,
        in_channels=[128, 256, 512],
        out_channels=[64, 128, 256],
        block_cfg=dict(type="TinyDownSampleBlock", middle_ratio=0.25),
        act_cfg=dict(type="LeakyReLU", negative_slope=0.1),
        upsample_feats_cat_first=False,
        use_repconv_outs=False,
    ),
    bbox_head=dict(
        type="YOLOv7Head",
        head_module=dict(type="YOLOv7HeadModule", in_channels=[128, 256, 512]),
        simota_candidate_topk=10,
    ),
)
