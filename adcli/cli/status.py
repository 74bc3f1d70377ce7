from enum import IntEnum


class Status(IntEnum):
    """The exit codes."""

    OK = 0
    WRONG_CLAIM = 1
    BAD_INPUT = 2
    INCOMPLETE = 3
    INTERRUPTED = 130  # these two are what a shell reports for SIGINT and SIGPIPE
    PIPE_CLOSED = 141
