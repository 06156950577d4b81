"""Why a document cannot be read. `name` is what to call the file, as "PDF" is."""

from lacewing.problems import Code, Problem


def damaged(name: str) -> Problem:
    return Problem(
        Code.UNSUPPORTED,
        f"The {name} is damaged or cut short, and cannot be opened.",
        hint="Check that the whole file opens in the program that it was made for.",
    )


def encrypted(name: str) -> Problem:
    return Problem(
        Code.UNSUPPORTED,
        f"The {name} is encrypted and needs a password.",
        hint="Save a copy without the password, and read that.",
    )


def too_large(name: str, what: str) -> Problem:
    return Problem(
        Code.TOO_COMPLEX, f"The {name} has {what}.", hint="Split it, and read each part."
    )
