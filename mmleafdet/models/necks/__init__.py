from mmleafdet.models.necks.dm import DMNeck
from mmleafdet.models.necks.leafdet import LeafNeck
from mmleafdet.models.necks.rfmd import RFMDNeck

__all__ = ["DMNeck", "LeafNeck", "RFMDNeck"]
