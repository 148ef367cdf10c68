# Each value is said here once. The other base configs link to it as "$name", and to what follows from it.
recipe = dict(
    data=None,  # a dataset's folder or its data.yaml, or "demo"
    default_data="data/mulberry",  # used if it exists and no data is named
    classes=None,  # names in a fixed order; by default they come from the data
    paper_classes=4,  # for `mmleafdet info`, which has no data
    epochs=400,
    imgsz=640,
    fixed_imgsz=None,  # for a model that takes one square size only
    batch=8,
    seed=0,
    optimizer="sgd",
    lr=dict(sgd=0.01, adamw=0.001),  # or one number
    momentum=0.937,
    weight_decay=0.0005,  # for a step of nominal_batch photos
    nominal_batch=64,  # a long run sums gradients up to this; None for a loss that is a mean over its photos
    warmup_epochs=3,
    close_mosaic=None,  # the last epochs, without mosaic; by default 10, or a quarter of a shorter run
    pretrained=None,  # "coco", "none", a checkpoint or a URL
    coco_checkpoint=None,
    coco_pixel_std=None,  # what OpenMMLab's own config divides the pixels by, if that differs from ours
    imagenet_backbone=None,  # a Hugging Face repository, used unless `pretrained` is given
    amp=None,  # by default, mixed precision wherever it is quicker
    workers=None,  # loader processes; by default chosen from the machine
    cache_gb=4,  # for the decoded training photos
)
