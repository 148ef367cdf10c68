"""What YOLOv8's convolution, norm and activation block uses unless a config says otherwise."""

NORM_CFG = dict(type="BN", momentum=0.03, eps=0.001)
ACT_CFG = dict(type="SiLU", inplace=True)
