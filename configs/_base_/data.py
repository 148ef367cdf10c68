metainfo = dict(classes="$classes")

_train_pipeline = [
    dict(type="LeafMosaic", imgsz="$imgsz", epochs="$mosaic_epochs"),
    dict(
        type="YOLOv5RandomAffine",
        max_rotate_degree=0.0,
        max_shear_degree=0.0,
        max_translate_ratio=0.1,
        scaling_ratio_range=(0.5, 1.5),
        border=("$mosaic_border", "$mosaic_border"),
        max_aspect_ratio=100,
    ),
    dict(type="YOLOv5HSVRandomAug", hue_delta=0.015, saturation_delta=0.7, value_delta=0.4),
    dict(type="mmdet.RandomFlip", direction="horizontal", prob=0.5),
    dict(type="mmdet.PackDetInputs", meta_keys=("img_id", "img_shape")),
]
_test_pipeline = [
    dict(type="OpenPhoto"),
    dict(type="LetterboxPhoto", imgsz="$imgsz", square="$square_input"),
    dict(type="mmdet.PackDetInputs", meta_keys=("img_id", "img_path", "ori_shape", "img_shape", "scale_factor")),
]
_dataset = dict(type="LeafDataset", ann_file="$ann_file", imgsz="$imgsz", metainfo=metainfo)
_in_order = dict(
    batch_size="$batch",
    num_workers=0,
    sampler=dict(type="DefaultSampler", shuffle=False),
    batch_sampler=dict(type="SameShapeBatchSampler"),
)

train_dataloader = dict(
    batch_size="$batch",
    num_workers="$workers",
    persistent_workers="$keep_workers",
    pin_memory="$pin_memory",
    sampler=dict(type="SeededSampler", shuffle=True),
    dataset=dict(_dataset, split="train", pipeline=_train_pipeline, cache_gb="$cache_gb"),
)
val_dataloader = dict(
    _in_order, dataset=dict(_dataset, split="val", pipeline=_test_pipeline, cache_gb="0.25 * $cache_gb")
)
test_dataloader = dict(_in_order, dataset=dict(_dataset, split="$test_split", pipeline=_test_pipeline))
val_evaluator = dict(type="LeafMetric", ann_file="$ann_file", split="val")
test_evaluator = dict(type="LeafMetric", ann_file="$ann_file", split="$test_split")

# So that they do not end up in the config, where changing them would do nothing.
del _train_pipeline, _test_pipeline, _dataset, _in_order
