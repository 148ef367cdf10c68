_base_ = "mmleafdet::leafdet/leafdet_n.py"

model = dict(bbox_head=dict(head_module=dict(depth=2)))
