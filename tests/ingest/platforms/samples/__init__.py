from pathlib import Path

SAMPLES = Path(__file__).parent


def sample(name):
    data = (SAMPLES / name).read_bytes()
    return data.decode("utf-16" if data.startswith(b"\xff\xfe") else "utf-8-sig")
