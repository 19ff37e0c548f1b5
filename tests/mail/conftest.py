import pytest

from edgesieve.mail import delivery
from tests.mail.mailbox import Mailbox


@pytest.fixture
def serve_mail(tmp_path, monkeypatch):
    boxes = []

    def start(*args, **kwargs):
        boxes.append(box := Mailbox(tmp_path, *args, **kwargs).start())
        for name, value in box.environment.items():
            monkeypatch.setenv(name, value)
        return box

    monkeypatch.setattr(delivery, "FIRST_PAUSE", 0.0)
    yield start
    for box in boxes:
        box.stop()
