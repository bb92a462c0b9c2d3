"""The exceptions, and the one warning."""


class Error(OSError):
    """The base of every error that a search or a load can end in."""


class NotFoundError(Error):
    """There is no usable copy."""


class ConflictError(Error):
    """There is a copy, but it doesn't fit what is loaded or asked for."""


class OtherMajorError(ConflictError, NotFoundError):
    """It is installed, but not for the CUDA major that was asked for."""


class LoadError(Error):
    """The file is damaged, or the loader refused it."""


class UnknownNameError(Error, ValueError):
    """The name is neither a component nor a file name."""


class UnsupportedPlatformError(Error):
    """NVIDIA ships no CUDA for this platform."""


class ResolverError(Error):
    """cudapathfinder's own library could not be loaded, or could not run the search."""


class MismatchWarning(UserWarning):
    """What was loaded may not be what was meant, though it isn't known to fail."""


# By the "error" record of a reply.
CLASSES: "dict[str, type[Exception]]" = {
    "not-found": NotFoundError,
    "conflict": ConflictError,
    "other-major": OtherMajorError,
    "load": LoadError,
    "unknown-name": UnknownNameError,
    "invalid": ValueError,
    "resolver": ResolverError,
    "write": Error,
}

# Tracebacks and pickles then use the public names.
for _class in (*CLASSES.values(), UnsupportedPlatformError, MismatchWarning):
    if _class.__module__ == __name__:
        _class.__module__ = __package__
