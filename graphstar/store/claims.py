"""One process at a time does big work on a collection. Its claim holds up only other big work.

A claim lapses when its heartbeat stops. On the claimant's own machine a file's lock tells at once.
"""

import time
from _thread import LockType, allocate_lock, start_new_thread
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from xxhash import xxh3_64_hexdigest

from graphstar.errors import GraphstarError, UnreachableError
from graphstar.progress import log
from graphstar.store import clearing
from graphstar.store.address import home
from graphstar.store.connection import SILENCE_SECONDS, Transaction
from graphstar.store.header import DROPPING, LOADING, Header, new_token
from graphstar.store.locking import ClaimLostError, Held, Lock

BEAT_SECONDS, LAPSE_SECONDS = 1.0, 6.0
QUIET_SECONDS = 1

_dead: set[str] = set()


def is_alive(held: Held) -> bool:
    """Whether a process has claimed big work, and is still at it."""
    if held.claimant is None or held.claimant in _dead or held.silent > LAPSE_SECONDS:
        return False
    if (path := _file(held.claimant)).exists() and (free := _try_lock(path)):
        free.release()
        _dead.add(held.claimant)
    return held.claimant not in _dead


def claimed[Result](
    lock: Lock,
    work: Callable[[Lock], Result],
    blank: Header | None = None,
    dropped: str | None = None,
) -> Result:
    """Wait for the claim, clear up after whoever lost it, and run ``work`` with it.

    If it is lost in turn, or the collection was being dropped, all that starts again. Work that is
    to leave the collection ``dropped`` gives its uid, and waits for nobody.
    """
    while True:
        own, stop, file = Lock(lock.database, lock.name, new_token()), allocate_lock(), None
        stop.acquire()
        try:
            file = _try_lock(_file(own.claim))
            held = _take(own, blank, dropped)
            start_new_thread(_beat, (own, stop))
            if clearing.clear_up(own, held, announce=dropped is None):
                return _then_release(own, work)
        except ClaimLostError:
            pass
        finally:
            stop.release()
            if file:
                file.release()
                with suppress(OSError):
                    _file(own.claim).unlink()
            _dead.add(own.claim or "")


def _then_release[Result](own: Lock, work: Callable[[Lock], Result]) -> Result:
    try:
        result = work(own)
    except ClaimLostError:
        raise
    except BaseException as error:
        # A claim that has lapsed is what makes the next writer clear up.
        with suppress(GraphstarError):
            if isinstance(error, Exception) and not isinstance(error, UnreachableError):
                _release(own, error)
            else:
                _set_beat(own, alive=False)
        raise
    with suppress(GraphstarError):
        _release(own, None)
    return result


def _release(own: Lock, error: Exception | None) -> None:
    held = own.hold(lambda _, held: held) if error else None
    if held is None or clearing.clear_up(own, held, announce=False):
        own.batch(lambda transaction: transaction.run("write/release"))


def _take(own: Lock, blank: Header | None, dropped: str | None) -> Held:
    def attempt(transaction: Transaction, held: Held) -> tuple[bool, Held]:
        header = held.header
        if dropped not in (None, header.uid):
            raise own.missing()
        overrules = dropped and header.state != DROPPING
        if held.claimant != own.claim and is_alive(held) and not overrules:
            return False, held
        header = replace(header, state=DROPPING) if dropped else header
        transaction.run("write/claim", token=own.claim, state=header.state)
        transaction.commit()
        return True, held._replace(header=header)

    since, told = time.monotonic(), False
    while not (found := own.hold(attempt, blank))[0]:
        if not told and time.monotonic() - since > QUIET_SECONDS:
            doing = {LOADING: "loading", DROPPING: "dropping"}.get(found[1].header.state)
            told = True
            log.warning(
                f"Waiting: another process is {doing or 'making a large change to'} "
                f"collection {own.name!r}."
            )
        time.sleep(0.2)
    if found[1].claimant:
        with suppress(OSError):
            _file(found[1].claimant).unlink()
    return found[1]


def _beat(own: Lock, stop: LockType) -> None:
    while not stop.acquire(timeout=BEAT_SECONDS):
        with suppress(GraphstarError):
            _set_beat(own, alive=True)


def _set_beat(own: Lock, *, alive: bool) -> None:
    parameters = {"collection": own.name, "token": own.claim, "alive": alive}
    own.database.fetch("write/beat", parameters, SILENCE_SECONDS if alive else BEAT_SECONDS)


def _file(token: str | None) -> Path:
    """The token is hashed, so it cannot choose the path."""
    return home() / "claims" / xxh3_64_hexdigest(str(token).encode())


def _try_lock(path: Path) -> Any:
    """The file's lock, unless somebody has it or there can be no such file."""
    from filelock import FileLock

    with suppress(OSError, NotImplementedError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        file = FileLock(path, timeout=0, thread_local=False)
        file.acquire()
        return file
    return None
