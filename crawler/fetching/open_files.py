"""How many sockets the process may spend on one purpose."""

import resource


def within_file_limit(wanted: int, share: float) -> int:
    """`wanted`, or that share of the files that the process may have open if that is less."""
    limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return wanted if limit == resource.RLIM_INFINITY else min(wanted, int(limit * share))
