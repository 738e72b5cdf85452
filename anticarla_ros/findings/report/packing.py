"""The page's data, compressed. The browser unpacks a drive only when it is watched."""

import base64
import json
import zlib


def pack(data: object) -> str:
    """Deflated JSON in base 64, which holds no character that means anything to HTML."""
    text = json.dumps(data, separators=(",", ":"), allow_nan=False)
    return base64.b64encode(zlib.compress(text.encode(), 4)).decode()
