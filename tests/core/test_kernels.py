"""Ctrl-C during a kernel is noticed as Numba wraps the results, and must come through as such."""

import numpy as np

from graphstar.kernels import kernel
from tests.faults.interrupting import interrupt, points


@kernel()
def halves(values):
    return values[::2].copy(), values[1::2].copy()


def test_ctrl_c_while_several_arrays_are_returned():
    def work():
        halves(np.arange(4))

    work()
    assert {type(interrupt(work, point)) for point in points(work)} == {KeyboardInterrupt}
