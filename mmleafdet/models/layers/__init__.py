from mmleafdet.models.layers.ad_c2f import ADC2f
from mmleafdet.models.layers.adown import ADown
from mmleafdet.models.layers.c2fe import Block2d, C2fe
from mmleafdet.models.layers.eca import ECA
from mmleafdet.models.layers.ema import EMA
from mmleafdet.models.layers.lska import LSKA
from mmleafdet.models.layers.mdfa import MDFA
from mmleafdet.models.layers.mlca import MLCA
from mmleafdet.models.layers.multicat import MultiCat
from mmleafdet.models.layers.rfca_conv import RFCAConv
from mmleafdet.models.layers.rfmd import RFMDBlock, RFMDC2f
from mmleafdet.models.layers.se import SE

__all__ = [
    "ECA",
    "EMA",
    "LSKA",
    "MDFA",
    "MLCA",
    "SE",
    "ADC2f",
    "ADown",
    "Block2d",
    "C2fe",
    "MultiCat",
    "RFCAConv",
    "RFMDBlock",
    "RFMDC2f",
]
