from mmleafdet.models.backbones.rfmd import RFMDBackbone

__all__ = ["RFMDBackbone"]
