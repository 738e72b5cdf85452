"""XML read safely, with each element's line kept for error messages."""

import math
import re
from typing import cast
from xml.etree.ElementTree import Element, ParseError, TreeBuilder
from xml.parsers.expat import ErrorString

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from anticarla_ros.roads.errors import MapError

# XML allows nothing before its declaration. Blank lines and comments move behind it; all lines keep their numbers.
_BEFORE_DECLARATION = re.compile(r"\A((?:\s|<!--(?:[^-]|-[^-])*-->)+)(<\?xml[^>]*>)")
_MAX_NUMBER = 1e60  # so that no power of one overflows


class _LocatedElement(Element):
    line: int


def parse_xml(text: str, root_tag: str) -> Element:
    """The root of a document, which must be a `root_tag` element."""

    def locate(tag: str, attributes: dict[str, str]) -> Element:
        element = _LocatedElement(tag.rpartition("}")[2], attributes)
        element.line = expat.CurrentLineNumber
        return element

    if not text.strip():
        raise MapError(f"the file is empty; it must hold <{root_tag}>", 1)
    parser = DefusedXMLParser(target=TreeBuilder(element_factory=locate))
    expat = parser.parser
    try:
        parser.feed(_BEFORE_DECLARATION.sub(r"\2\1", text))
        root = parser.close()
    except ParseError as error:
        raise MapError(f"this is not well-formed XML ({ErrorString(error.code)}); mend it", error.position[0]) from None
    except DefusedXmlException:
        raise MapError("XML entity declarations are not allowed; remove them", expat.CurrentLineNumber) from None
    if root.tag != root_tag:
        raise MapError(f"expected <{root_tag}> but found <{root.tag}>; is this the right file?", line_of(root))
    return root


def line_of(element: Element) -> int:
    return cast("_LocatedElement", element).line


def required_text(element: Element, name: str) -> str:
    value = element.get(name, "").strip()
    if not value:
        raise MapError(f'<{element.tag}> has no {name}; add {name}="..."', line_of(element))
    return value


def required_number(element: Element, name: str) -> float:
    text = required_text(element, name)
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        fix = "write a decimal point and no comma" if "," in text else "write a plain number such as 12.5"
        raise MapError(f'{name}="{text}" in <{element.tag}> is not a number; {fix}', line_of(element))
    if abs(value) > _MAX_NUMBER:
        raise MapError(f'{name}="{text}" in <{element.tag}> is too large; check it', line_of(element))
    return value


def optional_number(element: Element, name: str, default: float = 0.0) -> float:
    try:
        if abs(value := float(element.get(name, default))) <= _MAX_NUMBER:
            return value
    except ValueError:
        pass
    return required_number(element, name) if element.get(name, "").strip() else default


def whole_number(element: Element, name: str) -> int:
    value = required_number(element, name)
    if not value.is_integer():
        raise MapError(f'{name}="{value:g}" in <{element.tag}> is not a whole number; correct it', line_of(element))
    return int(value)
