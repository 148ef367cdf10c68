# The recipe of the detectors that fine-tune an ImageNet backbone. Their losses are means over the batch.
_base_ = ["recipe.py", "data.py", "runtime.py"]

recipe = dict(
    epochs=60,
    batch=4,
    optimizer="adamw",
    lr=dict(sgd=0.005, adamw=0.0002),
    momentum=0.9,
    weight_decay=0.0001,
    nominal_batch=None,
    warmup_epochs=1,
)
