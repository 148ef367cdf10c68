from mmleafdet.models.backbones.dm import DMBackbone
from mmleafdet.models.backbones.rfmd import RFMDBackbone

__all__ = ["DMBackbone", "RFMDBackbone"]
