import shutil
import socket
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta

import polars as pl
import pytest

from edgesieve.errors import DeliveryError, InputError
from edgesieve.mail import delivery, message
from edgesieve.runs import sent
from edgesieve.runs.folder import open_run
from edgesieve.settings import load_settings
from edgesieve.settings.operation import Email
from tests.mail.mailbox import PASSWORD, SENDER, attachments
from tests.runs.support import command, contents, monthly, save

ODD_NAME = "<img src=x> é"
THREE = ["a@example.com", "Bé <b@example.com>", "c@example.com"]


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder, data = tmp_path_factory.mktemp("saved"), monthly().rename({"Alpha": ODD_NAME})
    save(folder, data.head(100))
    return save(folder, data.drop("Beta"), email=True)[0]


@pytest.fixture
def run(saved, tmp_path):
    return open_run(shutil.copytree(saved.folder, tmp_path / "runs" / saved.id))


def deliver(run, box, password=PASSWORD, again=False, **given):
    return delivery.deliver(run, Email(**box.settings(**given)), password, again=again)


@pytest.mark.parametrize("security", ["starttls", "tls", "none"])
def test_a_report_arrives_once_with_its_files(run, serve_mail, security):
    box = serve_mail(security)
    assert deliver(run, box) == ["desk@example.com"]
    assert deliver(run, box) == []
    (mail,) = box.received
    assert mail.logged_in and mail["Date"] and mail["Message-ID"]
    names = ("report.pdf", "weights.csv", "trades.csv")
    assert attachments(mail) == {name: (run.folder / name).read_bytes() for name in names}
    assert sent.state(run.folder.parent, run) == "delivered"
    assert deliver(run, box, again=True) and len(box.received) == 2


def test_both_bodies_carry_the_decision_and_what_changed(run, serve_mail):
    deliver(run, box := serve_mail())
    (mail,) = box.received
    text, html = (mail.get_body([kind]).get_content() for kind in ("plain", "html"))
    for body in (text, html):
        assert run.summary.headline in body
        assert "Beta" in body and "no longer in the input" in body
    assert "strong evidence" in mail["Subject"] and "2024-12-31" in mail["Subject"]
    assert ODD_NAME in text and "<img" not in html and "&lt;img" in html


def test_the_subject_says_when_data_is_stale_or_unchanged(tmp_path):
    fresh = monthly(end=date.today().replace(day=1) - timedelta(1)).drop("Beta")
    assert message.subject(save(tmp_path, fresh.head(110))[0]).startswith("[stale data]")
    assert "[" not in message.subject(save(tmp_path, fresh)[0])
    assert message.subject(save(tmp_path, fresh)[0]).startswith("[data unchanged]")
    ended = fresh.with_columns(Echo=pl.when(pl.int_range(120) < 100).then("Echo"))
    assert "[1 stale record]" in message.subject(save(tmp_path, ended)[0])


def test_passing_faults_are_retried_for_those_who_lack_the_report(run, serve_mail):
    box = serve_mail()
    box.data_replies = ["451 busy"]
    box.recipient_replies = {"b@example.com": ["450 greylisted"] * 2}
    deliver(run, box, to=THREE, retries=2)
    got = [mail.recipients for mail in box.received]
    assert got == [["a@example.com", "c@example.com"], ["b@example.com"]]


def test_a_refused_recipient_is_reported_and_can_be_served_later(run, serve_mail):
    box = serve_mail()
    box.recipient_replies = {"c@example.com": ["550 no such user"]}
    with pytest.raises(
        DeliveryError, match=r"to c@example.com \(.*550 no such user.*edgesieve send"
    ):
        deliver(run, box, to=THREE)
    assert sent.state(run.folder.parent, run) == "refused"
    assert deliver(run, box, to=THREE) == ["c@example.com"]
    assert [len(mail.recipients) for mail in box.received] == [2, 1]


def test_a_failed_repeat_names_a_command_that_would_repeat_it(run, serve_mail):
    box = serve_mail()
    deliver(run, box)
    box.data_replies = ["554 no"]
    with pytest.raises(DeliveryError, match=f"send {run.id} --again"):
        deliver(run, box, again=True)
    assert sent.state(run.folder.parent, run) == "delivered"


def test_a_message_that_may_have_arrived_is_not_sent_again_unasked(run, serve_mail):
    box = serve_mail()
    box.data_replies = ["drop"]
    for _ in range(2):
        with pytest.raises(DeliveryError, match=r"never confirmed.*--again"):
            deliver(run, box)
    assert len(box.received) == 1
    deliver(run, box, again=True)
    assert sent.state(run.folder.parent, run) == "delivered"


def test_a_kill_as_the_server_accepts_does_not_lead_to_a_second_copy(run, serve_mail, monkeypatch):
    def killed(server, *_):
        server.docmd(".")
        raise SystemExit

    box = serve_mail()
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(delivery.smtp, "_finish", killed)
        deliver(run, box)
    with pytest.raises(DeliveryError):
        deliver(run, box)
    assert len(box.received) == 1


def test_two_senders_at_once_send_one_copy(run, serve_mail):
    box = serve_mail()
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: deliver(run, box), range(3)))
    assert len(box.received) == 1


@pytest.mark.parametrize("security", ["starttls", "tls"])
@pytest.mark.parametrize("fault", ["authority", "name"])
def test_an_untrusted_certificate_is_refused(run, serve_mail, monkeypatch, security, fault):
    box = serve_mail(security, "other.example" if fault == "name" else "127.0.0.1")
    if fault == "authority":
        monkeypatch.delenv("SSL_CERT_FILE")
    with pytest.raises(DeliveryError, match="certificate is not trusted"):
        deliver(run, box)
    assert not box.received


def test_there_is_no_falling_back_to_plain_text(run, serve_mail):
    with pytest.raises(DeliveryError, match=r"email\.security"):
        deliver(run, box := serve_mail("none"), security="starttls")
    assert not box.received


def test_a_password_is_not_sent_unencrypted_to_another_machine(run, serve_mail, monkeypatch):
    monkeypatch.setattr(delivery.smtp, "THIS_MACHINE", ())
    with pytest.raises(DeliveryError, match="never sent unencrypted"):
        deliver(run, serve_mail("none"))


@pytest.mark.parametrize("password", ["wrong-secret", None])
def test_a_failed_login_names_the_remedy_and_not_the_password(run, serve_mail, tmp_path, password):
    with pytest.raises(DeliveryError, match="EDGESIEVE_SMTP_PASSWORD") as failure:
        deliver(run, serve_mail(), password)
    assert "wrong-secret" not in str(failure.value)
    assert not any(b"wrong-secret" in data for data in contents(tmp_path).values())


@pytest.mark.parametrize("fault", ["hangs up", "no method", "microsoft"])
def test_a_login_that_cannot_succeed_is_refused_and_not_retried(run, serve_mail, caplog, fault):
    box = serve_mail()
    box.hangs_up, box.token = fault == "hangs up", fault == "microsoft"
    if fault == "no method":
        box.controller.SMTP_kwargs["auth_exclude_mechanism"] = ["PLAIN", "LOGIN"]
    remedy = {"hangs up": "the password in", "no method": "only by XOAUTH2"}
    with pytest.raises(DeliveryError, match=remedy.get(fault, "oauth_tenant")):
        deliver(run, box, "mistyped")
    assert sent.state(run.folder.parent, run) == "refused" and "Trying again" not in caplog.text


def test_a_server_that_offers_only_login_is_logged_in_to(run, serve_mail):
    box = serve_mail()
    box.controller.SMTP_kwargs["auth_exclude_mechanism"] = ["PLAIN"]
    assert deliver(run, box) and box.received[0].logged_in


def test_port_465_with_starttls_says_what_is_wrong(run, serve_mail, monkeypatch):
    box = serve_mail("tls")
    monkeypatch.setitem(delivery.smtp.USUAL_PORTS, "tls", box.port)  # 465 itself needs root
    with pytest.raises(DeliveryError, match=r'not STARTTLS: set `email.security` = "tls"'):
        deliver(run, box, security="starttls")
    assert sent.state(run.folder.parent, run) == "refused"


def test_a_password_need_not_be_ascii(run, serve_mail):
    box = serve_mail()
    box.password = "mot de passé"
    assert deliver(run, box, box.password)


def test_a_silent_server_times_out(run, serve_mail):
    with (
        socket.create_server(("127.0.0.1", 0)) as silent,
        pytest.raises(DeliveryError, match="timed out"),
    ):
        deliver(run, serve_mail(), port=silent.getsockname()[1], timeout=0.1)
    assert sent.state(run.folder.parent, run) == "waiting"


def test_an_altered_run_is_not_sent(run, serve_mail):
    (run.folder / "weights.csv").write_text("strategy,weight\nMine,1\n")
    with pytest.raises(DeliveryError, match=r"weights\.csv has changed"):
        deliver(run, serve_mail())


def test_the_send_command_outlasts_a_server_that_is_down(
    run, serve_mail, tmp_path, capsys, monkeypatch
):
    box = serve_mail()
    monkeypatch.chdir(tmp_path)
    assert command(capsys, "send")[0] == 2
    table = f'host = "127.0.0.1"\nport = {box.port}\nsender = "{SENDER}"\nto = "d@example.com"'
    (tmp_path / "edgesieve.toml").write_text(f"[email]\n{table}")
    box.stop()
    code, printed = command(capsys, "send")
    assert code == 3 and f"edgesieve send {run.id}" in printed
    assert "waiting" in command(capsys, "history")[1]
    box.start()
    assert [command(capsys, "send", *words)[0] for words in ([run.id], [], ["--test"])] == [0, 0, 0]
    assert [bool(attachments(mail)) for mail in box.received] == [True, False]


@pytest.mark.parametrize(
    "table",
    [
        {"email": {"host": "h", "sender": SENDER, "to": "a@example.com\nBcc: b@example.com"}},
        {"email": {"host": "h", "sender": SENDER, "to": "a@example.com, b@example.com"}},
        {"email": {"host": "h", "sender": SENDER, "to": SENDER, "password": "hunter2"}},
        {"email": {"host": "h", "sender": SENDER, "to": SENDER, "oauth_tenant": "t"}},
        {"email": {"host": "h", "sender": SENDER, "to": SENDER, "oauth_authority": "http://h"}},
        {"schedule": {"cron": "0 7 31 2 *"}},
        {"schedule": {"timezone": "Mars/Olympus"}},
    ],
)
def test_bad_tables_are_refused_without_showing_a_password(table):
    with pytest.raises(InputError, match=next(iter(table))) as failure:
        load_settings(**table)
    assert "hunter2" not in str(failure.value)
