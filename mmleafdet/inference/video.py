"""The frames of a video file, a camera or a stream."""

import os
import threading
from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2

from mmleafdet.core.prediction import Picture

VIDEO_SUFFIXES = frozenset({".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".mpg", ".mpeg", ".wmv", ".mts", ".3gp"})
_TIMEOUTS = (cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, 10_000, cv2.CAP_PROP_READ_TIMEOUT_MSEC, 10_000)
_USUAL_FPS = 25.0


@dataclass(frozen=True)
class Video:
    """``target`` is what OpenCV opens: a path, a camera's index, or a URL with its password. ``about`` names it."""

    target: str | int
    about: Picture

    def __repr__(self) -> str:
        return f"Video({self.about.source!r})"

    def open(self) -> cv2.VideoCapture:
        # Their messages hold the URL, password and all.
        os.environ["OPENCV_FFMPEG_LOGLEVEL"] = "-8"
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
        if isinstance(self.target, int):
            return cv2.VideoCapture(self.target)
        # OpenCV crashes on a name that is not UTF-8 text, but takes its bytes.
        return cv2.VideoCapture(os.fsencode(self.target), cv2.CAP_FFMPEG, _TIMEOUTS)  # type: ignore[call-overload]

    def is_live(self, capture: cv2.VideoCapture) -> bool:
        """Whether frames come at their own pace. A file on a web server has a length, and waits for its reader."""
        return self.about.path is None and capture.get(cv2.CAP_PROP_FRAME_COUNT) <= 0

    def frames(self, capture: cv2.VideoCapture) -> Iterator[Picture]:
        """Every frame, and after them a picture with an error if the video is unreadable or ends early."""
        stated, fps, count = int(capture.get(cv2.CAP_PROP_FRAME_COUNT)), capture.get(cv2.CAP_PROP_FPS), 0
        fps = fps if 0 < fps < 1000 else _USUAL_FPS
        try:
            while (pixels := capture.read()[1]) is not None:
                yield replace(self.about, pixels=pixels, frame=count, fps=fps)
                count += 1
        finally:
            capture.release()
        if not count:
            mend = "It is damaged, or no video." if self.about.path else "Check the address, password and connection."
            yield replace(self.about, error=f"no frame can be read. {mend}")
        elif count < 0.98 * stated - 2:  # some formats only estimate their length
            yield replace(self.about, error=f"it ends after {count} of its {stated} frames. Copy it again.")


def newest(frames: Iterator[Picture]) -> Iterator[Picture]:
    """Reads ``frames`` in a thread, and gives the latest one each time, so that a slow model does not fall behind."""
    waiting: list[Picture | None] = []
    changed, stop = threading.Condition(), threading.Event()

    def put(frame: Picture | None) -> None:
        with changed:
            if frame and not frame.error:
                waiting.clear()
            waiting.append(frame)
            changed.notify()

    def read() -> None:
        try:
            for frame in frames:
                if stop.is_set():
                    break
                put(frame)
        finally:
            put(None)

    def take() -> Picture | None:
        with changed:
            changed.wait_for(lambda: waiting)
            return waiting.pop(0)

    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    try:
        yield from iter(take, None)
    finally:
        stop.set()
        reader.join()  # a read times out, and a thread that is killed inside OpenCV aborts the process
