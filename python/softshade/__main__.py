"""The `softshade` command."""

import signal
import sys

from . import _native


def main() -> int:
    # Undoes what Python did at its start. Its handler for Ctrl-C would wait until the command had ended.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.command(["softshade", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
