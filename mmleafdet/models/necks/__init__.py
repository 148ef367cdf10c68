from mmleafdet.models.necks.rfmd import RFMDNeck

__all__ = ["RFMDNeck"]
