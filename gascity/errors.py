"""The error that users see, and the words that help them mend it."""

import errno
from collections.abc import Iterable

_PASSING = ("ENOSPC", "EDQUOT", "EMFILE", "ENFILE", "ENOMEM", "EAGAIN", "EINTR")


class GasCityError(Exception):
    """Something the user can put right. Commands print it as one message and exit 1."""

    code = "error"


class NotFoundError(GasCityError):
    code = "not_found"


def is_passing(error: Exception) -> bool:
    """Whether the machine ran short of something. That fails no work: it is tried again."""
    return isinstance(error, OSError) and errno.errorcode.get(error.errno or 0) in _PASSING


def nearest(name: str, valid: Iterable[str]) -> str | None:
    """The valid name that is most like `name`."""
    import difflib

    matches = difflib.get_close_matches(name, list(valid), n=1, cutoff=0)
    return matches[0] if matches else None


def did_you_mean(name: str, valid: Iterable[str]) -> str:
    """A clause to end a message with; empty if nothing is valid."""
    match = nearest(name, valid)
    return f'; did you mean "{match}"?' if match else ""
