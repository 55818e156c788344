"""The forage command."""

import os
import signal
import subprocess
import sys

from forage._program import PROGRAM


def main() -> None:
    command = [str(PROGRAM), *sys.argv[1:]]
    if sys.platform == "win32":  # It has no exec, and its console gives Ctrl-C to the program too.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call(command))
    os.execv(PROGRAM, command)


if __name__ == "__main__":
    main()
