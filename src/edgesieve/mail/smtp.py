"""One attempt to hand a message to an SMTP server."""

import base64
import re
import smtplib
import ssl
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from email.message import EmailMessage
from email.utils import parseaddr

from edgesieve.mail.oauth import LoginRefused, access_token
from edgesieve.runs.sent import Status, Statuses
from edgesieve.settings.operation import PASSWORD_VARIABLE, THIS_MACHINE, USUAL_PORTS, Email
from edgesieve.text import printable

LOGIN_CODES = (530, 534, 535, 536, 537, 538)
UNCONFIRMED = Status("unconfirmed", "the server received the message but never confirmed it")
# By a mark in the server's refusal of a password.
PROVIDERS = {
    "5.7.139": "Microsoft 365 takes no password: set `email.oauth_tenant` and `oauth_client_id`",
    "gsmtp": f"Gmail needs an app password in {PASSWORD_VARIABLE}, not the account's own",
}

# The password, or a function that fetches it and may raise `LoginRefused` or another `OSError`.
Password = str | None | Callable[[], str | None]


def attempt(
    email: Email,
    password: Password,
    message: EmailMessage,
    recipients: Sequence[str],
    about_to_deliver: Callable[[Statuses], None],
) -> Statuses:
    """`about_to_deliver` hears, just before the point of no return, what a crash would leave."""
    statuses: Statuses = {}
    secret = None
    try:
        secret = password() if callable(password) else password
        if email.oauth_tenant:
            secret = access_token(email, secret)
        with closing(_connect(email)) as server:
            _sign_in(server, email, secret)
            _expect(server.mail(parseaddr(email.sender)[1]), 250)
            for address in recipients:
                try:
                    _expect(server.rcpt(address), 250, 251)
                except smtplib.SMTPResponseException as refusal:
                    statuses[address] = _status(refusal, email, secret)
            if accepted := [address for address in recipients if address not in statuses]:
                _expect(server.docmd("DATA"), 354)
                _upload(server, message)
                about_to_deliver(statuses | dict.fromkeys(accepted, UNCONFIRMED))
                statuses |= dict.fromkeys(accepted, _finish(server, email, secret))
            with suppress(OSError):
                server.quit()
    except OSError as fault:  # smtplib's and ssl's errors too
        return dict.fromkeys(recipients, _status(fault, email, secret)) | statuses
    return statuses


def _connect(email: Email) -> smtplib.SMTP:
    port = email.port or USUAL_PORTS[email.security]
    if email.security == "tls":
        context = ssl.create_default_context()
        return smtplib.SMTP_SSL(email.host, port, timeout=email.timeout, context=context)
    if port == USUAL_PORTS["tls"]:  # each side would wait for the other to speak first
        raise LoginRefused(
            'this port speaks TLS from the start, not STARTTLS: set `email.security` = "tls", '
            "or use port 587"
        )
    return smtplib.SMTP(email.host, port, timeout=email.timeout)


def _sign_in(server: smtplib.SMTP, email: Email, secret: str | None) -> None:
    """By one method only: after a refusal, providers hang up, which would pass for an outage."""
    if email.security == "starttls":
        server.starttls(context=ssl.create_default_context())
    server.ehlo_or_helo_if_needed()
    if not (secret and server.has_extn("auth")):
        return
    if email.security == "none" and email.host not in THIS_MACHINE:
        raise smtplib.SMTPNotSupportedError("a password is never sent unencrypted")
    user, offered = email.username or parseaddr(email.sender)[1], server.esmtp_features["auth"]
    answers = {"PLAIN": [f"\0{user}\0{secret}"], "LOGIN": [user, secret], "CRAM-MD5": []}
    if email.oauth_tenant:  # a refusal comes as a challenge, which wants an empty answer
        answers = {"XOAUTH2": [f"user={user}\1auth=Bearer {secret}\1\1", ""]}
    method = next((name for name in answers if name in offered.upper().split()), None)
    if not method:
        raise LoginRefused(
            f"it offers no login by {' or '.join(answers)}, only by {offered.strip()}; check "
            "`email.host` and `email.oauth_tenant`"
        )
    if method == "CRAM-MD5":
        server.user, server.password = user, secret
        server.auth(method, server.auth_cram_md5)
        return
    reply = server.docmd("AUTH", method)
    for answer in answers[method]:  # as UTF-8, which smtplib's own methods cannot send
        if reply[0] == 334:
            reply = server.docmd(base64.b64encode(answer.encode()).decode())
    _expect(reply, 235)


def _upload(server: smtplib.SMTP, message: EmailMessage) -> None:
    """In pieces, since the timeout applies to each and a large report may take longer."""
    data, piece = re.sub(rb"(?m)^\.", b"..", message.as_bytes()), 2**16
    for start in range(0, len(data), piece):
        server.send(data[start : start + piece])


def _finish(server: smtplib.SMTP, email: Email, secret: str | None) -> Status:
    try:
        code, text = server.docmd(".")
    except OSError:
        return UNCONFIRMED
    if code == 250:
        return Status("delivered")
    refusal = smtplib.SMTPResponseException(code, text)
    return _status(refusal, email, secret) if code >= 400 else UNCONFIRMED


def _expect(reply: tuple[int, bytes], *codes: int) -> None:
    if reply[0] not in codes:
        raise smtplib.SMTPResponseException(*reply)


def _status(fault: OSError, email: Email, secret: str | None) -> Status:
    lasting, cause = True, str(fault).rstrip(".")
    if isinstance(fault, smtplib.SMTPResponseException):
        code, text = fault.smtp_code, fault.smtp_error
        lasting = code >= 500
        cause = f"{code} {text.decode(errors='replace') if isinstance(text, bytes) else text}"
        if code in LOGIN_CODES:
            cause += f"; {_login_remedy(email, cause)}"
    elif isinstance(fault, ssl.SSLCertVerificationError):
        cause = (
            f"its certificate is not trusted ({fault.verify_message.rstrip('.')}); check "
            "`email.host`, or name a private authority's certificate in SSL_CERT_FILE"
        )
    elif isinstance(fault, smtplib.SMTPNotSupportedError) or "WRONG_VERSION" in cause:
        cause += "; check `email.security` and `email.port`"
    else:
        lasting = isinstance(fault, LoginRefused)
    if secret:
        cause = cause.replace(secret, "***")
    server = f"{email.host}:{email.port or USUAL_PORTS[email.security]}"
    return Status("refused" if lasting else "waiting", printable(f"{server}: {cause}"))


def _login_remedy(email: Email, refusal: str) -> str:
    if email.oauth_tenant:
        return "check that the application may send as this mailbox, and that SMTP AUTH is on"
    usual = f"check `email.username` and the password in {PASSWORD_VARIABLE}"
    return next((remedy for mark, remedy in PROVIDERS.items() if mark in refusal), usual)
