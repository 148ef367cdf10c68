"""Heat maps laid over their photo, side by side."""

from collections.abc import Mapping
from pathlib import Path

import cv2
import numpy as np

from mmleafdet.core.letterbox import Letterbox
from mmleafdet.reports.plots import photo_grid, plain_text, save_figure

METHODS = {
    "gradcam": "Grad-CAM",
    "eigencam": "EigenCAM",
    "randomcam": "RandomCAM: its channel weights are random, so it explains nothing",
}


@plain_text()
def plot_heat_maps(photo: np.ndarray, maps: Mapping[str, np.ndarray], method: str, path: Path) -> None:
    """The photo, then each map under its title. Each map runs from its own least (dark) to its own most (yellow)."""
    letterbox = Letterbox.plan((photo.shape[1], photo.shape[0]), 900)
    panels = [shrunk := letterbox.fit(photo)]
    for heat in maps.values():
        colours = cv2.applyColorMap(
            cv2.convertScaleAbs(cv2.resize(heat, letterbox.fitted_size), alpha=255), cv2.COLORMAP_INFERNO
        )
        panels.append(cv2.addWeighted(shrunk, 0.35, colours, 0.65, 0))
    figure = photo_grid([panels], [""], ["Photo", *maps])[0]
    figure.supxlabel(METHODS[method], size=9)
    save_figure(figure, path, dpi=250)
