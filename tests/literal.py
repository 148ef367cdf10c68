"""The blocks as their papers define them, step by step and with no thought for speed.

The tests hold the package's fast forms against these, and the benchmarks time them as the
"published form". Only torch is imported, so that a peer's environment can load this file.
"""

import math

import torch
import torch.nn.functional as F
from torch import nn


def to_fast_order(value, target):
    """A literal tensor in the fast form's layout: 9c maps go from channel-major to tap-major."""
    if value.shape[2:] == (3, 3) and target.shape[1] == 9 * value.shape[1]:
        return value.permute(0, 2, 3, 1).reshape(target.shape)
    if value.ndim and len(value) % 9 == 0:
        return value.unflatten(0, (-1, 9)).transpose(0, 1).flatten(0, 1)
    return value.reshape(target.shape)


def batch_norm(channels):
    return nn.BatchNorm2d(channels, eps=1e-3, momentum=0.03)


def cbs(in_channels, out_channels, kernel, stride=1, groups=1):
    conv = nn.Conv2d(in_channels, out_channels, kernel, stride, kernel // 2, groups=groups, bias=False)
    return nn.Sequential(conv, batch_norm(out_channels), nn.SiLU())


class RFCAConv(nn.Module):
    def __init__(self, c):
        super().__init__()
        hidden = max(8, c // 32)
        self.generate = nn.Sequential(
            nn.Conv2d(c, 9 * c, 3, padding=1, groups=c, bias=False), batch_norm(9 * c), nn.ReLU()
        )
        self.squeeze = nn.Sequential(nn.Conv2d(c, hidden, 1), batch_norm(hidden), nn.Hardswish())
        self.gate_h = nn.Conv2d(hidden, c, 1)
        self.gate_w = nn.Conv2d(hidden, c, 1)
        self.out = nn.Conv2d(c, c, 3, stride=3)

    def forward(self, x):
        b, c, h, w = x.shape
        # z[j, 3y + u, 3x + v] is map 9j + 3u + v at (y, x).
        z = self.generate(x).view(b, c, 3, 3, h, w).permute(0, 1, 4, 2, 5, 3).reshape(b, c, 3 * h, 3 * w)
        rows = z.mean(3, keepdim=True)
        columns = z.mean(2, keepdim=True).transpose(2, 3)
        rows, columns = self.squeeze(torch.cat([rows, columns], 2)).split([3 * h, 3 * w], 2)
        return self.out(z * self.gate_h(rows).sigmoid() * self.gate_w(columns.transpose(2, 3)).sigmoid())


def along_channels(conv, x):
    """Slide a 1-D convolution along the channels of each cell by itself."""
    b, c, h, w = x.shape
    cells = x.permute(0, 2, 3, 1).reshape(-1, 1, c)
    return conv(cells).view(b, h, w, c).permute(0, 3, 1, 2)


class MDFA(nn.Module):
    def __init__(self, c):
        super().__init__()
        k = math.floor((math.log2(c) + 2) / 2)
        k += k % 2 == 0
        self.global_conv, self.local_conv, self.pixel_conv = (
            nn.Conv1d(1, 1, k, padding=k // 2, bias=False) for _ in range(3)
        )

    def forward(self, x):
        d = (x - x.mean((2, 3), keepdim=True)) ** 2
        x = x * torch.sigmoid(d / (4 * (d.mean((2, 3), keepdim=True) + 1e-4)) + 0.5)
        local = F.adaptive_avg_pool2d(x, 5)
        global_gate = along_channels(self.global_conv, local.mean((2, 3), keepdim=True)).sigmoid()
        local_gate = along_channels(self.local_conv, local).sigmoid()
        pixel_gate = along_channels(self.pixel_conv, x).sigmoid()
        return x * (F.adaptive_avg_pool2d(global_gate + local_gate, x.shape[2:]) + pixel_gate) / 3


class RFMDBlock(nn.Module):
    def __init__(self, c, shortcut):
        super().__init__()
        self.body = nn.Sequential(cbs(c, c, 3), RFCAConv(c), MDFA(c))
        self.shortcut = shortcut

    def forward(self, x):
        return x + self.body(x) if self.shortcut else self.body(x)


class ADown(nn.Module):
    def __init__(self, in_channels, out_channels):
        super().__init__()
        self.strided = cbs(in_channels // 2, out_channels // 2, 3, 2)
        self.pooled = cbs(in_channels // 2, out_channels // 2, 1)

    def forward(self, x):
        first, second = F.avg_pool2d(x, 2, 1).chunk(2, 1)
        return torch.cat([self.strided(first), self.pooled(F.max_pool2d(second, 3, 2, 1))], 1)


def eca_conv(c):
    k = int((math.log2(c) + 1) / 2)
    k += k % 2 == 0
    return nn.Conv1d(1, 1, k, padding=k // 2, bias=False)


class ECA(nn.Module):
    def __init__(self, c):
        super().__init__()
        self.conv = eca_conv(c)

    def forward(self, x):
        return x * along_channels(self.conv, x.mean((2, 3), keepdim=True)).sigmoid()


class MLCA(nn.Module):
    def __init__(self, c):
        super().__init__()
        self.global_conv, self.local_conv = eca_conv(c), eca_conv(c)

    def forward(self, x):
        local = F.adaptive_avg_pool2d(x, 5)
        global_gate = along_channels(self.global_conv, F.adaptive_avg_pool2d(local, 1)).sigmoid()
        local_gate = along_channels(self.local_conv, local).sigmoid()
        return x * F.adaptive_avg_pool2d((global_gate + local_gate) / 2, x.shape[2:])


class SE(nn.Module):
    def __init__(self, c, hidden=None):
        super().__init__()
        hidden = hidden or c // 16
        self.gate = nn.Sequential(nn.Linear(c, hidden), nn.ReLU(), nn.Linear(hidden, c), nn.Sigmoid())

    def forward(self, x):
        return x * self.gate(x.mean((2, 3)))[:, :, None, None]


class LSKA(nn.Module):
    def __init__(self, c):
        super().__init__()
        steps = [((1, 3), 1), ((3, 1), 1), ((1, 3), 2), ((3, 1), 2)]
        convs = [nn.Conv2d(c, c, kernel, padding="same", dilation=dilation, groups=c) for kernel, dilation in steps]
        self.gate = nn.Sequential(*convs, nn.Conv2d(c, c, 1))

    def forward(self, x):
        return x * self.gate(x)


class EMA(nn.Module):
    def __init__(self, c):
        super().__init__()
        width = c // 8
        self.strip, self.local = nn.Conv2d(width, width, 1), nn.Conv2d(width, width, 3, padding=1)
        self.norm = nn.GroupNorm(width, width)

    def forward(self, x):
        b, c, h, w = x.shape
        g = x.reshape(b * 8, c // 8, h, w)
        strip = self.strip(torch.cat([g.mean(3), g.mean(2)], 2)[..., None])[..., 0].sigmoid()
        first = self.norm(g * strip[:, :, :h, None] * strip[:, :, None, h:])
        second = self.local(g)
        crossed = [
            torch.einsum("nc,nchw->nhw", one.mean((2, 3)).softmax(1), other)
            for one, other in ((first, second), (second, first))
        ]
        return (g * sum(crossed).sigmoid()[:, None]).reshape(b, c, h, w)


class ADC2f(nn.Module):
    def __init__(self, c):
        super().__init__()
        half = c // 2
        self.first, self.last = cbs(c, c, 1), cbs(3 * half, c, 1)
        self.bottleneck = nn.Sequential(
            cbs(half, half, 3, groups=half), cbs(half, half, 1), cbs(half, half, 3, groups=half), cbs(half, half, 1)
        )
        self.gate_a, self.gate_b = SE(half, max(8, half // 16)), SE(half, max(8, half // 16))

    def forward(self, x):
        a, b = self.first(x).chunk(2, 1)
        a, b = self.gate_a(a), self.gate_b(b)
        return self.last(torch.cat([a, b, b + self.bottleneck(b)], 1))
