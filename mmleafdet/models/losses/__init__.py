from mmleafdet.models.losses.nwd import NWDLoss, nwd_loss

__all__ = ["NWDLoss", "nwd_loss"]
