"""The start of the `morphogen` command, and its exit codes. Ctrl-C is taken care of before any slow import."""

import signal
import sys

from morphogen.errors import InputError, MorphogenError

_INTERRUPTED = 130


def _interrupt(*_: object) -> None:
    # A second signal must not break off the clean-up that the first one started.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt


def _was_interrupted() -> bool:
    return signal.getsignal(signal.SIGINT) is signal.SIG_IGN


def _report_unraisable(unraisable: "sys.UnraisableHookArgs") -> None:
    """Python drops an interrupt that lands in a finaliser or a callback from C, so it is sent again."""
    if not isinstance(unraisable.exc_value, KeyboardInterrupt):
        sys.__unraisablehook__(unraisable)
        return
    import threading

    _listen()
    threading.Timer(0.01, signal.raise_signal, [signal.SIGINT]).start()


def _listen() -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _interrupt)


def main() -> None:
    try:
        _listen()
        sys.unraisablehook = _report_unraisable
        from morphogen.cli.commands import run

        run()
    except BaseException as error:
        # A library that is interrupted while it is imported may raise anything.
        if _was_interrupted():
            sys.exit(_INTERRUPTED)
        if not isinstance(error, MorphogenError | OSError):
            raise
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
    finally:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_IGN)
