"""The failures that a user is told about in one message, without a traceback."""

INTERRUPTED = 130  # the shell's status for Ctrl-C: 128 plus SIGINT
NO_MEMORY = "there is not enough memory; close other programs, use fewer cores, or narrow the band"


class StudyError(Exception):
    """The work cannot go on, for a reason that the message explains."""

    exit_status = 1


class WaitingForSolver(StudyError):
    """Decks have been written for the user to solve elsewhere. The message says what to do."""

    exit_status = 3


class InputError(StudyError):
    """Bad input. The message names the file, the place and the remedy."""

    exit_status = 2
