"""A real SMTP server on loopback that demands TLS and a login, and can be told to misbehave."""

import email
import email.policy
import socket
import ssl

import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

SENDER, PASSWORD = "sieve@example.com", "correct-horse-4711"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Mailbox:
    def __init__(self, folder, security="starttls", certified_name="127.0.0.1"):
        self.security, self.port, self.password = security, free_port(), PASSWORD
        self.received, self.controller = [], None
        self.recipient_replies = {}  # by address: the replies to give before accepting it
        self.token = None  # once set, it takes this OAuth2 token and no password, as Microsoft 365
        self.hangs_up = False  # after a refused login, as Gmail
        self.data_replies = []  # likewise for a message; "drop" keeps it and hangs up
        authority, self.context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert(certified_name).configure_cert(self.context)
        authority.cert_pem.write_to_path(folder / "ca.pem")
        self.environment = {
            "SSL_CERT_FILE": str(folder / "ca.pem"),
            "EDGESIEVE_SMTP_PASSWORD": PASSWORD,
        }

    def settings(self, **given):
        own = {"host": "127.0.0.1", "port": self.port, "security": self.security}
        return own | {"sender": SENDER, "to": ["desk@example.com"], "retries": 1} | given

    def start(self):
        modes = {
            "starttls": {
                "tls_context": self.context,
                "require_starttls": True,
                "auth_required": True,
            },
            "tls": {"ssl_context": self.context, "auth_require_tls": False},
            "none": {"auth_require_tls": False},
        }
        self.controller = Controller(
            self, "127.0.0.1", self.port, authenticator=self.login, **modes[self.security]
        )
        self.controller.start()
        return self

    def stop(self):
        if self.controller:
            self.controller.stop()
        self.controller = None

    def login(self, server, session, envelope, mechanism, given):
        right = (given.login, given.password) == (SENDER.encode(), self.password.encode())
        echo = None if right else f"535 wrong: {given.password.decode()}"
        if self.token:
            right, echo = False, "535 5.7.139 Authentication unsuccessful, basic is disabled"
        if self.hangs_up and not right:
            server.loop.call_later(0.001, server.transport.close)
        return AuthResult(success=right, handled=False, message=echo)

    async def auth_XOAUTH2(self, server, arguments):
        given = await server.challenge_auth("")
        right = given == f"user={SENDER}\1auth=Bearer {self.token}\1\1".encode()
        return AuthResult(success=right, handled=False)

    async def handle_RCPT(self, server, session, envelope, address, options):
        if replies := self.recipient_replies.get(address):
            return replies.pop(0)
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        reply = self.data_replies.pop(0) if self.data_replies else "250 OK"
        if reply in ("250 OK", "drop"):
            message = email.message_from_bytes(envelope.content, policy=email.policy.default)
            message.recipients, message.logged_in = envelope.rcpt_tos, session.authenticated
            self.received.append(message)
        if reply == "drop":
            server.transport.abort()
        return reply


def attachments(message):
    return {
        part.get_filename(): part.get_payload(decode=True) for part in message.iter_attachments()
    }
