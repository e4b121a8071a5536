import time

import pytest


@pytest.fixture(scope="session")
def eventually():
    def wait_for(condition):
        deadline = time.monotonic() + 90
        while not condition():
            assert time.monotonic() < deadline, "the condition never came true"
            time.sleep(0.02)

    return wait_for
