"""Names for the types of arguments. Only type checkers import this."""

import os
from collections.abc import Iterable
from typing import Literal, Optional, Union

Path = Union[str, bytes, "os.PathLike[str]", "os.PathLike[bytes]"]
Major = Union[int, str, None]
Prefer = Optional[Literal["wheels", "system"]]
Roots = Union[Path, Iterable[Path], None]
Beside = Optional[Path]
Scope = Literal["global", "local"]

# Keys and values in turn, as they go on the wire.
Records = tuple[str, ...]
Reply = dict[str, list[str]]
