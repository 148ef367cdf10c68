# Our own model and recipe. docs/leafdet.md says what each part gives.
_base_ = "../_base_/yolov8.py"

recipe = dict(
    epochs=60,
    imgsz=None,  # from the sizes of the boxes
    crop=320,
    optimizer="muon",
    lr=dict(sgd=0.01, adamw=0.002, muon=0.004),
    weight_decay=0.05,
    nominal_batch=None,
    warmup_epochs=2,
)

model = dict(
    backbone=dict(out_indices=(1, 2, 3, 4)),
    neck=dict(_delete_=True, type="LeafNeck", channels=[32, 64, 128, 256], strides="$strides"),
    bbox_head=dict(
        head_module=dict(type="SlimHeadModule", in_channels="$level_channels", featmap_strides="$strides"),
        prior_generator=dict(type="mmdet.MlvlPointGenerator", offset=0.5, strides="$strides"),
    ),
    train_cfg=dict(assigner=dict(min_side="$least_assigned_side")),
)
train_dataloader = dict(
    dataset=dict(
        pipeline=[
            dict(type="LeafCrops", side="$crop_side", epochs="$mosaic_epochs"),
            dict(type="YOLOv5HSVRandomAug", hue_delta=0.005, saturation_delta=0.4, value_delta=0.3),
            dict(type="mmdet.PackDetInputs", meta_keys=("img_id", "img_shape")),
        ]
    )
)
