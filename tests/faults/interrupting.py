"""Raises ``KeyboardInterrupt`` at a chosen point, out of all at which Ctrl-C could arrive.

Python looks for signals as a function starts or resumes, and as a built-in function returns.
"""

import gc
import sys


def points(work):
    """The distinct points that ``work`` passes, in order. A point is a whole stack of calls."""
    passed = {}
    _watch(work, passed.setdefault)
    return list(passed)


def interrupt(work, point):
    """What ``work`` raises if it is interrupted at ``point``; ``None`` if it never gets there.

    The exception keeps every frame alive, as it does in an interactive shell.
    """
    reached = []

    def visit(here):
        if here == point:
            reached.append(here)
            raise KeyboardInterrupt

    try:
        _watch(work, visit)
    except BaseException as error:
        if not reached:
            raise
        return error
    return None


def describe(point):
    """The point as text, innermost call first."""
    return " < ".join(f"{code.co_qualname}+{offset}" for code, offset in point)


def _watch(work, visit):
    def hook(frame, event, _):
        # Numba shows a kernel as a frame that has no caller.
        if event in ("call", "c_return") and frame.f_back:
            stack = []
            while frame.f_code is not _watch.__code__:
                stack.append((frame.f_code, frame.f_lasti))
                frame = frame.f_back
            if stack:
                visit(tuple(stack))

    # Python drops what a finalizer raises, and the collector would run them at any point.
    gc.disable()
    sys.setprofile(hook)
    try:
        work()
    finally:
        sys.setprofile(None)
        gc.enable()
