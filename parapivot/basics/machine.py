"""Facts about this machine and its processes."""

import os
import socket
from contextlib import suppress
from functools import cache

import psutil


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def machine_name() -> str:
    """Equal for two processes only if each can see the other's pid."""
    name = socket.gethostname()
    with suppress(OSError):
        # Containers may share a host name and not their pids.
        name += f"/{os.stat('/proc/self/ns/pid').st_ino}"  # noqa: PTH116
    return name


def process_name(pid: int | None = None) -> str:
    """The pid and its start, since pids are reused. Linux moves its start times when the clock is set."""
    process = psutil.Process(pid)
    started = process.create_time() - (psutil.boot_time() if psutil.LINUX else 0)
    return f"{process.pid}@{started:.1f}"


def is_suspended(process: str) -> bool:
    with suppress(psutil.Error):
        return psutil.Process(int(process.split("@")[0])).status() == psutil.STATUS_STOPPED
    return False


def is_running(process: str) -> bool:
    pid, started = process.split("@")
    try:
        now_started = process_name(int(pid)).split("@")[1]
        alive = psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
    except psutil.AccessDenied:
        return True
    return alive and abs(float(now_started) - float(started)) < 2
