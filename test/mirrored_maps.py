"""The mirror image of a right-hand map: y is negated, and traffic keeps left."""

from defusedxml.ElementTree import fromstring, tostring

_NEGATED = {
    "geometry": "y hdg",
    "arc": "curvature",
    "spiral": "curvStart curvEnd",
    "poly3": "a b c d",
    "paramPoly3": "aV bV cV dV",
    "laneOffset": "a b c d",
    "border": "a b c d",
    "lane": "id",
    "predecessor": "id",
    "successor": "id",
    "laneLink": "from to",
    "validity": "fromLane toLane",
    "signal": "t hOffset",
    "signalReference": "t",
    "object": "t hdg",
    "cornerLocal": "v",
    "cornerRoad": "t",
}


def mirrored(opendrive):
    root = fromstring(opendrive)
    for element in root.iter():
        for name in set(_NEGATED.get(element.tag, "").split()) & element.attrib.keys():
            value = element.get(name)
            element.set(name, value[1:] if value.startswith("-") else f"-{value}" if float(value) else value)
        if element.tag == "road":
            element.set("rule", "LHT")
        if element.get("code", "").startswith("anticarla:route"):
            element.set("value", element.get("value").replace("lane=", "lane=-").replace("--", ""))
        element.tag = {"left": "right", "right": "left"}.get(element.tag, element.tag)
    return tostring(root, "unicode")
