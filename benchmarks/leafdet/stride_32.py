_base_ = "mmleafdet::leafdet/leafdet_n.py"

recipe = dict(strides=[8, 16, 32])
