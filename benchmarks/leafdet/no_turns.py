_base_ = "mmleafdet::leafdet/leafdet_n.py"

_pipeline = _base_.train_dataloader.dataset.pipeline
_pipeline[0].update(turns=False)
train_dataloader = dict(dataset=dict(pipeline=_pipeline))
del _pipeline
