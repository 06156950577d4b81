"""Runs a command as Docker would: as an ordinary user, under a filter that forbids namespaces."""

import ctypes
import errno
import os
import sys

USER = 10001
ALLOW, FAIL_WITH, MASKED_EQUAL = 0x7FFF0000, 0x00050000, 7
# CLONE_NEWNS, CLONE_NEWUSER, CLONE_NEWPID and CLONE_NEWNET.
NAMESPACES = (0x20000, 0x10000000, 0x20000000, 0x40000000)
NO_NEW_PRIVILEGES = 3


class Comparison(ctypes.Structure):
    _fields_ = (
        ("argument", ctypes.c_uint),
        ("operator", ctypes.c_int),
        ("mask", ctypes.c_uint64),
        ("value", ctypes.c_uint64),
    )


def forbid_namespaces():
    seccomp = ctypes.CDLL("libseccomp.so.2")
    seccomp.seccomp_init.restype = ctypes.c_void_p
    rules = ctypes.c_void_p(seccomp.seccomp_init(ALLOW))

    def fail(call, error, *comparisons):
        number = seccomp.seccomp_syscall_resolve_name(call)
        array = (Comparison * len(comparisons))(*comparisons)
        assert not seccomp.seccomp_rule_add_array(
            rules, FAIL_WITH | error, number, len(array), array
        )

    fail(b"unshare", errno.EPERM)
    fail(b"clone3", errno.ENOSYS)
    for flag in NAMESPACES:
        fail(b"clone", errno.EPERM, Comparison(0, MASKED_EQUAL, flag, flag))
    # As in Docker, Chromium's setuid helper still starts, and fails only later.
    assert not seccomp.seccomp_attr_set(rules, NO_NEW_PRIVILEGES, int(os.getuid() != 0))
    assert not seccomp.seccomp_load(rules)


if __name__ == "__main__":
    forbid_namespaces()
    if os.getuid() == 0:
        profile = next(word for word in sys.argv if word.startswith("--user-data-dir="))
        os.environ["HOME"] = profile.partition("=")[2]
        os.chown(os.environ["HOME"], USER, USER)
        os.setgroups([])
        os.setgid(USER)
        os.setuid(USER)
    os.execv(sys.argv[1], sys.argv[1:])
