"""Compiles JSON transformation specs to native code.

>>> import remold
>>> transform = remold.compile("crew[?hours > `40`].name", "jmespath")
>>> transform.run(b'{"crew": [{"name": "Ada", "hours": 31}, {"name": "Bo", "hours": 44}]}')
b'["Bo"]'
>>> transform.apply({"crew": [{"name": "Cy", "hours": 50}]})
['Cy']
"""

from . import _native, jmespath
from ._errors import Error, RecordError, SpecError, SpecWarning
from ._native import Context
from ._specs import Language, Spec
from ._transform import Limits, Transform, compile

__all__ = [
    "Context",
    "Error",
    "Language",
    "Limits",
    "RecordError",
    "Spec",
    "SpecError",
    "SpecWarning",
    "Transform",
    "compile",
    "jmespath",
]
__version__: str = _native.VERSION
