"""Leases: which process is translating which range of texts."""

import logging
from itertools import count

from sqlalchemy import Connection, bindparam, delete, select, update

from parapivot.basics.machine import is_running, is_suspended, machine_name, process_name
from parapivot.store.database import now
from parapivot.store.schema import leases

LEASE_SECONDS = 60
# A process that is seen to run may only be suspended, with paid replies in hand.
_LIVE_PROCESS_SECONDS = 900

_RANGES = select(leases.c.first_text_id, leases.c.last_text_id).where(leases.c.direction_id == bindparam("direction"))
_TAKE = leases.insert().returning(leases.c.id)
_FIND = select(leases.c.id).where(leases.c.id.in_(bindparam("leases")))
_RELEASE = delete(leases).where(leases.c.id == bindparam("lease"))


log = logging.getLogger("parapivot")
_serial_numbers = count()
# A crawl that could not write to the store leaves its leases behind, in a process that may well live on.
_ended: set[str] = set()


class Leaseholder:
    def __init__(self) -> None:
        self._owner = {"machine": machine_name(), "process": f"{process_name()} {next(_serial_numbers)}"}
        self._renewed_at: float | None = None
        self._named_as_suspended: set[str] = set()

    def end(self) -> None:
        _ended.add(self._owner["process"])

    def take(self, connection: Connection, direction_id: int, first: int, last: int) -> int:
        lease = {"direction_id": direction_id, "first_text_id": first, "last_text_id": last}
        return int(connection.execute(_TAKE, lease | self._owner | {"renewed_at": now(connection)}).scalar_one())

    def renew(self, connection: Connection) -> None:
        """Keep our leases, and free those of processes that are gone."""
        time = now(connection)
        connection.execute(update(leases).filter_by(**self._owner).values(renewed_at=time))
        # If we were locked out of the store, so were the others: give them a turn to renew.
        was_locked_out = self._renewed_at is not None and time - self._renewed_at > LEASE_SECONDS / 2
        self._renewed_at = time
        for lease in connection.execute(select(leases).where(leases.c.renewed_at != time)).all():
            here = lease.machine == self._owner["machine"]
            expired = time - lease.renewed_at > (_LIVE_PROCESS_SECONDS if here else LEASE_SECONDS)
            gone = here and (lease.process in _ended or not is_running(lease.process.split()[0]))
            if gone or (expired and not was_locked_out):
                release(connection, lease.id)
            elif here and lease.process not in self._named_as_suspended and is_suspended(lease.process):
                self._named_as_suspended.add(lease.process)
                pid = lease.process.split("@")[0]
                log.warning("Process %s is suspended and holds some of the work. Resume it with fg, or end it.", pid)

    def release_all(self, connection: Connection) -> None:
        connection.execute(delete(leases).filter_by(**self._owner))


def leased_ranges(connection: Connection, direction_id: int) -> list[tuple[int, int]]:
    return [(first, last) for first, last in connection.execute(_RANGES, {"direction": direction_id})]


def still_held(connection: Connection, lease_ids: set[int]) -> set[int]:
    return set(connection.scalars(_FIND, {"leases": list(lease_ids)}))


def release_directions(connection: Connection, direction_ids: set[int]) -> None:
    """Their holders then book nothing more for them."""
    connection.execute(delete(leases).where(leases.c.direction_id.in_(direction_ids)))


def release(connection: Connection, lease_id: int) -> None:
    connection.execute(_RELEASE, {"lease": lease_id})
