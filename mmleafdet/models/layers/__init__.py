from mmleafdet.models.layers.adown import ADown
from mmleafdet.models.layers.mdfa import MDFA
from mmleafdet.models.layers.rfca_conv import RFCAConv
from mmleafdet.models.layers.rfmd import RFMDBlock, RFMDC2f

__all__ = ["MDFA", "ADown", "RFCAConv", "RFMDBlock", "RFMDC2f"]
