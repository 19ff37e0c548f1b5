"""An access token for Microsoft 365's SMTP server, by OAuth2's client credentials grant."""

import ssl
from urllib.parse import urlsplit

from edgesieve.settings.operation import PASSWORD_VARIABLE, THIS_MACHINE, Email

SCOPE = "https://outlook.office365.com/.default"
PASSING = (408, 429)  # and every code from 500


class LoginRefused(OSError):
    """Trying again with the same settings cannot succeed."""


def access_token(email: Email, client_secret: str | None) -> str:
    """Raises `LoginRefused`, or another `OSError` for a fault that may pass."""
    import httpx

    if not client_secret:
        raise LoginRefused(f"OAuth2 needs the application's client secret in {PASSWORD_VARIABLE}")
    host = urlsplit(email.oauth_authority).hostname
    try:
        reply = httpx.post(
            f"{email.oauth_authority.rstrip('/')}/{email.oauth_tenant}/oauth2/v2.0/token",
            data={
                "grant_type": "client_credentials",
                "client_id": email.oauth_client_id,
                "client_secret": client_secret,
                "scope": SCOPE,
            },
            timeout=email.timeout,
            verify=ssl.create_default_context(),
            trust_env=host not in THIS_MACHINE,  # a proxy is for other machines
        )
    except httpx.HTTPError as fault:
        kind = LoginRefused if "CERTIFICATE_VERIFY_FAILED" in str(fault) else ConnectionError
        raise kind(f"no OAuth2 token from {host}: {fault}") from None
    failure = f"no OAuth2 token from {host}: {reply.status_code}"
    if reply.is_server_error or reply.status_code in PASSING:
        raise ConnectionError(failure)
    try:
        answer = dict(reply.json())
    except (ValueError, TypeError):
        answer = {}
    if token := answer.get("access_token"):
        return str(token)
    why = str(answer.get("error_description") or reply.reason_phrase).partition("\r")[0]
    raise LoginRefused(
        f"{failure} {why.rstrip('.')}; check `email.oauth_tenant`, `email.oauth_client_id` and "
        f"the client secret in {PASSWORD_VARIABLE}"
    )
