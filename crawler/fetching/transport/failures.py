"""What went wrong between us and a host, in the user's terms."""

import os
import socket
import ssl

from lacewing.problems import Code, Problem


class ProxyFailure(Problem):
    """The proxy is at fault, so this says nothing of the site."""


class NotProcessed(Problem):
    """An HTTP/2 server said that it never began on the request, which may be sent again."""


def connection_problem(error: Exception, host: str) -> Problem:
    match error:
        case ssl.SSLCertVerificationError():
            reason = getattr(error, "verify_message", error)
            return Problem(Code.TLS, f"The certificate of {host} is not trusted: {reason}")
        case ssl.SSLError() if not isinstance(error, ssl.SSLEOFError):
            return Problem(Code.TLS, f"The TLS handshake with {host} failed: {in_words(error)}.")
    return Problem(Code.UNREACHABLE, f"{host} could not be reached: {in_words(error)}.")


def not_http(host: str) -> Problem:
    return Problem(Code.UNREACHABLE, f"What {host} answered is not valid HTTP.")


def cut_short(host: str) -> Problem:
    return Problem(
        Code.UNREACHABLE,
        f"The response from {host} was cut short or damaged.",
        hint="Try again later.",
    )


def proxy_failure(detail: str) -> ProxyFailure:
    return ProxyFailure(Code.UNREACHABLE, detail, hint="The operator checks LACEWING_PROXY_URL.")


def in_words(error: Exception) -> str:
    match error:
        case socket.gaierror():
            return f"its name was not found in DNS ({error.strerror})"
        case TimeoutError():
            return "the connection timed out"
        case ssl.SSLError():
            if not isinstance(error, ssl.SSLEOFError):
                reason = getattr(error, "reason", None) or "no reason given"
                return reason.replace("_", " ").lower()
        case OSError(errno=int(number)) if number > 0:
            return os.strerror(number).lower()
    return "the connection was closed without an answer"
