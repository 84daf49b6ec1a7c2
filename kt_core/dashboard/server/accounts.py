"""Whether a connection from this computer was opened by the user who runs Trellis."""

import ipaddress
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

End = tuple[str, int]  # a host and a port
_Address = ipaddress.IPv4Address | ipaddress.IPv6Address

_LINUX_TABLES = Path("/proc/net/tcp"), Path("/proc/net/tcp6")
_READS = 3  # a table that changes while it is being read can skip a row
_UNANSWERED = psutil.Error, OSError, RuntimeError  # the last is from macOS, for a process that is closing its files

_last_found: list[psutil.Process] = []  # the browser, nearly always


def is_own(client: End, server: End) -> bool:
    """False if it is another user's, and also if the system will not say."""
    return by_linux_tables(client, server) if sys.platform == "linux" else by_processes(client, server)


def by_processes(client: End, server: End) -> bool:
    """Asks only the user's own processes, since macOS lets nobody but root list every connection."""
    user = _user_of(psutil.Process())
    for process in _processes():
        with suppress(*_UNANSWERED):
            if user is not None and _user_of(process) == user and _holds(process, client, server):
                _last_found[:] = [process]
                return True
    return False


def by_linux_tables(client: End, server: End) -> bool:
    """Linux names each socket's user, even where it hides the process from psutil, as it does an SSH tunnel's."""
    wanted = [_plain(*client), _plain(*server)]
    port = f":{client[1]:04X} "
    for table in _LINUX_TABLES * _READS:
        with suppress(OSError):
            for row in table.read_text().splitlines():
                if port not in row:
                    continue
                _, local, remote, _, _, _, _, user, _, inode, *_ = row.split()
                # A socket that has been closed has no inode, and is listed as root's.
                if inode != "0" and [_from_table(local), _from_table(remote)] == wanted:
                    return int(user) == os.geteuid()
    return False


def plain_address(host: str) -> _Address:
    """Raises ValueError. "::ffff:127.0.0.1" is 127.0.0.1."""
    address = ipaddress.ip_address(host)
    return getattr(address, "ipv4_mapped", None) or address


def _processes() -> Iterator[psutil.Process]:
    yield from [process for process in _last_found if process.is_running()]
    yield from psutil.process_iter()


def _user_of(process: psutil.Process) -> str | None:
    with suppress(*_UNANSWERED):
        return process.username()
    return None


def _holds(process: psutil.Process, client: End, server: End) -> bool:
    wanted = [_plain(*client), _plain(*server)]
    connected = [link for link in process.net_connections("tcp") if link.raddr]
    return any([_plain(*link.laddr), _plain(*link.raddr)] == wanted for link in connected)


def _plain(host: str, port: int) -> tuple[_Address, int]:
    return plain_address(host), port


def _from_table(end: str) -> tuple[_Address, int]:
    """The address is in hexadecimal, as 32-bit words in the machine's byte order."""
    host, port = end.split(":")
    packed = b"".join(int(host[at : at + 8], 16).to_bytes(4, sys.byteorder) for at in range(0, len(host), 8))
    return _plain(str(ipaddress.ip_address(packed)), int(port, 16))
