_base_ = "mmleafdet::leafdet/leafdet_n.py"

recipe = dict(strides=[4, 8, 16])
