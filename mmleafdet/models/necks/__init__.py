from mmleafdet.models.necks.dm import DMNeck
from mmleafdet.models.necks.rfmd import RFMDNeck

__all__ = ["DMNeck", "RFMDNeck"]
