"""Label files as text, JSON, YAML and XML, within the stated limits. Every failure is a ``LabelError``."""

import json
import math
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

import yaml

from mmleafdet.data.problems import LabelError

MAX_TEXT_MB = 16
MAX_YAML_MB = 1
MAX_JSON_MB = 512
MAX_NESTING = 100

LINE = " line"  # The attribute that holds an element's line. No attribute in a file can have this name.
_KINDS = {dict: "objects", list: "lists", object: "numbers"}
_TOO_DEEP = ("too_deep", f"it nests more than {MAX_NESTING} levels deep, as no label file does. Export it again.")


def read_bytes(path: Path, limit_mb: int) -> bytes:
    try:
        if (size := path.stat().st_size) > limit_mb << 20:
            raise LabelError("too_large", f"it has {size >> 20} MB, and the limit for such a file is {limit_mb} MB.")
        return path.read_bytes()
    except OSError as error:
        raise LabelError("unreadable_label", f"it cannot be read: {error.strerror}.") from None


def read_lines(path: Path, strip: bool = True) -> Iterator[tuple[int, str]]:
    """The lines that hold something, each with its number."""
    try:
        text = read_bytes(path, MAX_TEXT_MB).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise LabelError("bad_encoding", "it is not UTF-8 text. Save it as UTF-8.") from None
    return (
        (number, line.strip() if strip else line) for number, line in enumerate(text.splitlines(), 1) if line.strip()
    )


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_bytes(path, MAX_JSON_MB))
    except json.JSONDecodeError as error:
        message = f"not valid JSON: {error.msg}, at column {error.colno}. Mend it or export it again."
        raise LabelError("bad_syntax", message, error.lineno) from None
    except UnicodeDecodeError:
        raise LabelError("bad_encoding", "it is not UTF-8 text. Save it as UTF-8.") from None
    except ValueError as error:
        raise LabelError("bad_syntax", f"not valid JSON: {error}.") from None
    except RecursionError:
        raise LabelError(*_TOO_DEEP) from None


def read_yaml(path: Path) -> Any:
    """Every scalar stays a string, so that classes named ``no`` or ``007`` keep their names."""
    content = read_bytes(path, MAX_YAML_MB)
    try:
        depth = 0
        for event in yaml.parse(content, yaml.BaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_NESTING:
                raise LabelError(*_TOO_DEEP)
        return yaml.load(content, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        raise LabelError("bad_syntax", f"not valid YAML: {error.problem}.", line) from None
    except yaml.YAMLError:
        raise LabelError("bad_encoding", "it is not UTF-8 text. Save it as UTF-8.") from None


def read_xml(path: Path) -> Element:
    """The root element, with no namespaces in the tags, and each element's line under the attribute ``LINE``."""
    parser, builder = expat.ParserCreate(), TreeBuilder()
    open_tags: list[str] = []

    def start(tag: str, attributes: dict[str, str]) -> None:
        open_tags.append(tag.rpartition(":")[2])
        if len(open_tags) > MAX_NESTING:
            raise LabelError(*_TOO_DEEP, parser.CurrentLineNumber)
        builder.start(open_tags[-1], {**attributes, LINE: str(parser.CurrentLineNumber)})

    def refuse_entity(*_: object) -> None:
        message = "it uses an XML entity of its own, which is not read. Write the text out in full."
        raise LabelError("xml_entity", message, parser.CurrentLineNumber)

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: builder.end(open_tags.pop())
    parser.CharacterDataHandler = builder.data
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse_entity
    try:
        parser.Parse(read_bytes(path, MAX_TEXT_MB), True)
    except expat.ExpatError as error:
        message = f"not valid XML: {expat.ErrorString(error.code)}. Mend it, and save it as UTF-8."
        raise LabelError("bad_syntax", message, error.lineno) from None
    except ValueError, LookupError:
        raise LabelError("bad_encoding", "its declared encoding cannot be read. Save it as UTF-8.") from None
    return builder.close()


def number(value: object, what: str) -> float:
    """A finite number, from a number or its text."""
    try:
        if isinstance(value, str | int | float) and not isinstance(value, bool) and math.isfinite(float(value)):
            return float(value)
    except ValueError, OverflowError:
        pass
    raise LabelError("bad_value", f"{what} is {shown(value)}, where a number such as 12 or 0.5 is expected.")


def class_name(value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int) or not str(value).strip():
        raise LabelError("bad_value", f"the class name is {shown(value)}, where some text is expected.")
    name = unicodedata.normalize("NFC", " ".join(str(value).split()))
    if not name.isprintable() and any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
        raise LabelError("bad_value", f"the class name {shown(name)} holds a control character. Type it again.")
    return name


def stated_size(width: object, height: object) -> tuple[float, float] | None:
    """The photo's size as a label file gives it. None if it is missing or 0, as LabelImg writes it at times."""
    if width in (None, "") or height in (None, ""):
        return None
    size = number(width, "the width"), number(height, "the height")
    return size if all(size) else None


def items(value: object, kind: type, what: str) -> list:
    """A list whose items are all of one kind. One that is missing is empty."""
    if value is not None and not (isinstance(value, list) and all(isinstance(item, kind) for item in value)):
        raise LabelError("bad_value", f"{what} is {shown(value)}, where a list of {_KINDS[kind]} is expected.")
    return value or []


def shown(value: object) -> str:
    """A value from a file, short enough for a message."""
    if isinstance(value, list | dict):
        return f"a {'list' if isinstance(value, list) else 'mapping'} of {len(value)}"
    return "missing" if value is None else repr(value)[:40]
