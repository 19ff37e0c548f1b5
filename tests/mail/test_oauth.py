"""Microsoft 365's login, against a mock of its token service and a real SMTP server."""

import json
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from urllib.parse import parse_qsl

import pytest

from edgesieve.errors import DeliveryError
from edgesieve.mail import delivery
from edgesieve.settings.operation import Email

SECRET, TOKEN = "client~secret+1&2", "eyJ0." + "x" * 600
REQUEST = {
    "grant_type": "client_credentials",
    "client_id": "the-app",
    "client_secret": SECRET,
    "scope": "https://outlook.office365.com/.default",
}


class TokenService(BaseHTTPRequestHandler):
    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        self.server.requests += 1
        code, answer = 200, {"token_type": "Bearer", "access_token": TOKEN}
        if self.server.requests <= self.server.outages:
            code, answer = 503, {}
        elif (self.path, form) != ("/the-tenant/oauth2/v2.0/token", REQUEST):
            why = "AADSTS7000215: Invalid client secret provided.\r\nTrace ID: 1"
            code, answer = 401, {"error": "invalid_client", "error_description": why}
        self.send_response(code)
        self.send_header("Content-Length", str(len(body := json.dumps(answer).encode())))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def microsoft(serve_mail, monkeypatch):
    monkeypatch.setattr("aiosmtpd.smtp.SMTP.command_size_limit", 12288)
    box = serve_mail()
    box.token = TOKEN
    with HTTPServer(("127.0.0.1", 0), TokenService) as service:
        service.socket = box.context.wrap_socket(service.socket, server_side=True)
        service.requests, service.outages, service.box = 0, 0, box
        Thread(target=service.serve_forever, args=(0.01,), daemon=True).start()
        yield service
        service.shutdown()


def send(service, secret=SECRET):
    email = service.box.settings(
        oauth_tenant="the-tenant",
        oauth_client_id="the-app",
        oauth_authority=f"https://127.0.0.1:{service.server_port}",
    )
    delivery.send_note(Email(**email), secret, "subject", "text")


@pytest.mark.parametrize("outages", [0, 1])
def test_a_token_logs_in_and_an_outage_is_outlasted(microsoft, outages):
    microsoft.outages = outages
    send(microsoft)
    (mail,) = microsoft.box.received
    assert mail.logged_in and microsoft.requests == 1 + outages


@pytest.mark.parametrize(("secret", "cause"), [("expired", "AADSTS7000215"), (None, "needs the")])
def test_a_bad_client_secret_is_refused_once(microsoft, secret, cause):
    with pytest.raises(DeliveryError, match=f"{cause}.*EDGESIEVE_SMTP_PASSWORD"):
        send(microsoft, secret)
    assert microsoft.requests == bool(secret)


def test_a_mailbox_that_the_application_may_not_use_is_refused_once(microsoft):
    microsoft.box.token = "another"
    with pytest.raises(DeliveryError, match=r"535.*may send as this mailbox") as failure:
        send(microsoft)
    assert microsoft.requests == 1 and TOKEN not in str(failure.value)


def test_the_secret_goes_to_no_service_with_an_untrusted_certificate(microsoft, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE")
    with pytest.raises(DeliveryError, match="CERTIFICATE_VERIFY_FAILED"):
        send(microsoft)
    assert microsoft.requests == 0
