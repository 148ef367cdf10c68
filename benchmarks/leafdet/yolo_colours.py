_base_ = "mmleafdet::leafdet/leafdet_n.py"

_pipeline = _base_.train_dataloader.dataset.pipeline
_pipeline[1].update(hue_delta=0.015, saturation_delta=0.7, value_delta=0.4)
train_dataloader = dict(dataset=dict(pipeline=_pipeline))
del _pipeline
