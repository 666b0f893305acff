import itertools

import pytest

from sccdb.db import lanes


def endless(closed):
    try:
        yield from itertools.repeat("working")
    finally:
        closed.append(True)


def test_a_fault_in_one_job_stops_the_others():
    def failing():
        yield "about to fail"
        raise OSError("the disk is full")

    closed = []
    with pytest.raises(OSError, match="disk is full"):
        lanes.run([endless(closed), failing()], lambda _: None)
    assert closed


def test_ctrl_c_stops_every_job_before_it_is_raised():
    def press(message):
        raise KeyboardInterrupt

    closed = []
    with pytest.raises(KeyboardInterrupt):
        lanes.run([endless(closed), endless(closed)], press)
    assert len(closed) == 2
