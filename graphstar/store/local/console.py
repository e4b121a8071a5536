"""Asks the server to stop cleanly: by SIGTERM, or on Windows, which has none, by Ctrl-C.

Windows sends Ctrl-C to every process of a console, and only from within it. So the server has a
hidden console to itself, and this file, run as a program, joins that console to send it.
"""

import ctypes
import subprocess
import sys

import psutil


def prepare_console() -> int:
    """Let a server that this process launches hear Ctrl-C, and return its ``creationflags``."""
    if sys.platform == "win32":
        # A new process group, such as the supervisor's, ignores Ctrl-C, and children inherit that.
        ctypes.windll.kernel32.SetConsoleCtrlHandler(None, False)
        return subprocess.CREATE_NO_WINDOW
    return 0


def ask_to_stop(server: psutil.Process) -> bool:
    """Send the request, without waiting for the end, and return whether it could be sent."""
    if sys.platform == "win32":
        command = [sys.executable, "-P", __file__, str(server.pid)]
        return subprocess.run(command, creationflags=subprocess.CREATE_NO_WINDOW).returncode == 0
    server.terminate()
    return True


if sys.platform == "win32" and __name__ == "__main__":
    kernel = ctypes.windll.kernel32
    kernel.FreeConsole()
    sent = (
        kernel.AttachConsole(int(sys.argv[1]))
        and kernel.SetConsoleCtrlHandler(None, True)  # or it would end this process too
        and kernel.GenerateConsoleCtrlEvent(0, 0)  # Ctrl-C, to the whole console
    )
    sys.exit(not sent)
