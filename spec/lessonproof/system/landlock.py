"""Landlock, through its three system calls. See the kernel's userspace-api/landlock."""

import ctypes
import os
import struct
import sys

CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
NO_NEW_PRIVS = 38
EXECUTE, WRITE_FILE, READ_FILE, READ_DIR, TRUNCATE = 1, 2, 4, 8, 1 << 14
FILE_RIGHTS = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE
BIND_AND_CONNECT = ABSTRACT_SOCKETS_AND_SIGNALS = 0b11
TRUNCATE_FROM, TCP_FROM, SCOPES_FROM = 3, 4, 6  # The ABI versions that brought them.


def system_call(number: int, *arguments: int | bytes | None) -> int:
    words = [ctypes.c_long(word) if isinstance(word, int) else word for word in (number, *arguments)]
    result: int = ctypes.CDLL(None, use_errno=True).syscall(*words)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def version() -> int:
    """0 where there is no Landlock."""
    try:
        return system_call(CREATE_RULESET, None, 0, 1) if sys.platform == "linux" else 0
    except OSError:
        return 0


def restrict(readable: list[str], listable: list[str], writable: list[str], allow_tcp: bool) -> None:
    abi = version()
    every_right = (1 << {1: 13, 2: 14}.get(abi, 15)) - 1
    network = BIND_AND_CONNECT if abi >= TCP_FROM and not allow_tcp else 0
    scopes = ABSTRACT_SOCKETS_AND_SIGNALS if abi >= SCOPES_FROM else 0
    handled = struct.pack("=QQQ", every_right, network, scopes)
    ruleset = system_call(CREATE_RULESET, handled, len(handled), 0)
    for paths, rights in (
        (readable, EXECUTE | READ_FILE | READ_DIR),
        (listable, READ_DIR),
        (writable, every_right),
    ):
        for path in filter(os.path.exists, paths):
            allowed = rights if os.path.isdir(path) else rights & FILE_RIGHTS
            if allowed:
                opened = os.open(path, os.O_PATH)
                system_call(ADD_RULE, ruleset, 1, struct.pack("=Qi", allowed, opened), 0)
                os.close(opened)
    ctypes.CDLL(None).prctl(NO_NEW_PRIVS, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    system_call(RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)
