import io
import zipfile

import pytest

from tests.ingest.helpers import assert_same, load, returns


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_xml_in_utf_16(save, encoding):
    frame, copy = returns(20, ["Müller", "b"]), io.BytesIO()
    with zipfile.ZipFile(save(frame, "x.xlsx")) as book, zipfile.ZipFile(copy, "w") as recoded:
        for name in book.namelist():
            text = book.read(name).decode().replace("UTF-8", "UTF-16")
            recoded.writestr(name, f"\ufeff{text}".encode(encoding))
    assert_same(load(save(copy.getvalue(), "y.xlsx")), load(frame))
