"""One attempt to hand a message to an SMTP server."""

import base64
import re
import smtplib
import ssl
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from email.message import EmailMessage
from email.utils import parseaddr
from typing import Literal

from edgesieve.settings.operation import PASSWORD_VARIABLE, USUAL_PORTS, Email
from edgesieve.text import printable

THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
LOGIN_REQUIRED = 530


@dataclass(frozen=True)
class Status:
    """What became of a message for one recipient.

    `waiting` follows a passing fault and `refused` a lasting one. `unconfirmed` means that the
    server had the whole message and never answered, so it may well have arrived.
    """

    state: Literal["delivered", "waiting", "refused", "unconfirmed"]
    cause: str = ""


UNCONFIRMED = Status("unconfirmed", "the server received the message but never confirmed it")


def attempt(
    email: Email,
    password: str | None,
    message: EmailMessage,
    recipients: Sequence[str],
    about_to_deliver: Callable[[dict[str, Status]], None],
) -> dict[str, Status]:
    """`about_to_deliver` hears, just before the point of no return, what a crash would leave."""
    statuses: dict[str, Status] = {}
    try:
        with closing(_connect(email)) as server:
            _sign_in(server, email, password)
            sender = parseaddr(email.sender)[1]
            _expect(server.mail(sender), 250)
            for address in recipients:
                try:
                    _expect(server.rcpt(address), 250, 251)
                except smtplib.SMTPResponseException as refusal:
                    statuses[address] = _status(refusal, email, password)
            if accepted := [address for address in recipients if address not in statuses]:
                _expect(server.docmd("DATA"), 354)
                _upload(server, message)
                about_to_deliver(statuses | dict.fromkeys(accepted, UNCONFIRMED))
                statuses |= dict.fromkeys(accepted, _finish(server, email, password))
            with suppress(OSError):
                server.quit()
    except OSError as fault:  # smtplib's and ssl's errors too
        return dict.fromkeys(recipients, _status(fault, email, password)) | statuses
    return statuses


def _connect(email: Email) -> smtplib.SMTP:
    port = email.port or USUAL_PORTS[email.security]
    if email.security == "tls":
        context = ssl.create_default_context()
        return smtplib.SMTP_SSL(email.host, port, timeout=email.timeout, context=context)
    return smtplib.SMTP(email.host, port, timeout=email.timeout)


def _sign_in(server: smtplib.SMTP, email: Email, password: str | None) -> None:
    if email.security == "starttls":
        server.starttls(context=ssl.create_default_context())
    server.ehlo_or_helo_if_needed()
    if not (password and server.has_extn("auth")):
        return
    if email.security == "none" and email.host not in THIS_MACHINE:
        raise smtplib.SMTPNotSupportedError("a password is never sent unencrypted")
    user = email.username or parseaddr(email.sender)[1]
    if (user + password).isascii():
        server.login(user, password)
    else:  # which smtplib cannot encode
        token = base64.b64encode(f"\0{user}\0{password}".encode()).decode()
        _expect(server.docmd("AUTH PLAIN", token), 235)


def _upload(server: smtplib.SMTP, message: EmailMessage) -> None:
    """In pieces, since the timeout applies to each and a large report may take longer."""
    data, piece = re.sub(rb"(?m)^\.", b"..", message.as_bytes()), 2**16
    for start in range(0, len(data), piece):
        server.send(data[start : start + piece])


def _finish(server: smtplib.SMTP, email: Email, password: str | None) -> Status:
    try:
        code, text = server.docmd(".")
    except OSError:
        return UNCONFIRMED
    if code == 250:
        return Status("delivered")
    refusal = smtplib.SMTPResponseException(code, text)
    return _status(refusal, email, password) if code >= 400 else UNCONFIRMED


def _expect(reply: tuple[int, bytes], *codes: int) -> None:
    if reply[0] not in codes:
        raise smtplib.SMTPResponseException(*reply)


def _status(fault: OSError, email: Email, password: str | None) -> Status:
    lasting, cause = True, str(fault).rstrip(".")
    if isinstance(fault, smtplib.SMTPResponseException):
        code, text = fault.smtp_code, fault.smtp_error
        lasting = code >= 500
        cause = f"{code} {text.decode(errors='replace') if isinstance(text, bytes) else text}"
        if lasting and (code == LOGIN_REQUIRED or 534 <= code <= 538):
            cause += f"; check `email.username` and the password in {PASSWORD_VARIABLE}"
    elif isinstance(fault, ssl.SSLCertVerificationError):
        cause = (
            f"its certificate is not trusted ({fault.verify_message.rstrip('.')}); check "
            "`email.host`, or name a private authority's certificate in SSL_CERT_FILE"
        )
    elif isinstance(fault, smtplib.SMTPNotSupportedError) or "WRONG_VERSION" in cause:
        cause += "; check `email.security` and `email.port`"
    else:
        lasting = False
    if password:
        cause = cause.replace(password, "***")
    server = f"{email.host}:{email.port or USUAL_PORTS[email.security]}"
    return Status("refused" if lasting else "waiting", printable(f"{server}: {cause}"))
