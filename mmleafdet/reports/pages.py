"""Self-contained HTML pages. A page's template extends ``templates/base.html``, and users' text in it is escaped."""

import base64
from pathlib import Path

import cv2
import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from mmleafdet import __version__
from mmleafdet.core.files import write_readable


def write_page(path: Path, template: str, **values: object) -> None:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template(template).render(version=__version__, **values)
    write_readable(path, page)


def embedded_jpeg(photo: np.ndarray) -> str:
    """A photo as the ``src`` of an ``<img>``."""
    jpeg = cv2.imencode(".jpg", photo, [cv2.IMWRITE_JPEG_QUALITY, 82])[1]
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg.tobytes()).decode()}"
