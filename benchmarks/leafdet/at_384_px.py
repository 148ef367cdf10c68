_base_ = "mmleafdet::leafdet/leafdet_n.py"

recipe = dict(imgsz=384, strides=[8, 16])
