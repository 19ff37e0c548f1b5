import polars as pl
import pytest


@pytest.fixture
def save(tmp_path):
    """Writes text, bytes or a frame under a name, and returns the path."""

    def write(content, name="data.csv"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        if isinstance(content, pl.DataFrame):
            writers = {".parquet": content.write_parquet, ".xlsx": content.write_excel}
            writers.get(path.suffix, content.write_csv)(path)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write
