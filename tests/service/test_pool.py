import asyncio
import threading
from contextlib import closing

import numba
from brinell.service.pool import Pool, leave_the_loop


def where(*works):
    pool = Pool(threads=1, queue_size=64)

    async def together():
        return await asyncio.gather(*(pool.run(work, brief=True) for work in works))

    with closing(pool):
        return [thread is threading.current_thread() for thread in asyncio.run(together())]


def test_brief_work_runs_on_the_loop_and_a_burst_of_it_does_not():
    assert where(*[threading.current_thread] * 10) == [True] * 8 + [False] * 2


def test_brief_work_that_must_wait_goes_to_a_thread():
    def waiting():
        leave_the_loop()
        return threading.current_thread()

    assert where(waiting, threading.current_thread) == [False, True]


def test_brief_work_compiles_on_a_thread_and_then_runs_on_the_loop():
    doubled = numba.njit(lambda x: 2 * x)

    def work():
        assert doubled(2) == 4
        return threading.current_thread()

    assert (where(work), where(work)) == ([False], [True])
