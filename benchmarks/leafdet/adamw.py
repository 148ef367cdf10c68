_base_ = "mmleafdet::leafdet/leafdet_n.py"

recipe = dict(optimizer="adamw")
