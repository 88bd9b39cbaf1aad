"""The errors whose message is written for the user."""


class GrbError(Exception):
    """A problem that the user can act on; commands print it without a traceback."""


class InputError(GrbError, ValueError):
    """A file, name or setting that cannot be used."""


class NoResultError(GrbError):
    """No curve, too little data or no plateau. This is normal: a burst is skipped, not failed."""


class ArchiveError(GrbError):
    """A remote file could not be fetched, or is not what was asked for."""


class NoAnswerError(ArchiveError):
    """A server was reached, and then said nothing."""


class UnreachableError(ArchiveError):
    """No connection could be made, so further requests are pointless."""


class LakeError(GrbError):
    """The lake cannot be opened or queried."""


class LostFileError(LakeError):
    """A file that the lake should hold is gone or damaged."""


def explain(error: BaseException) -> str:
    """One line for a status table: our own messages as they are, others with their type."""
    return str(error) if isinstance(error, GrbError) else f"{type(error).__name__}: {error}"
