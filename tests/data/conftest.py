import openpyxl
import pytest

from forecast_cli.core.errors import InputError
from forecast_cli.data.load import load
from forecast_cli.data.spec import DatasetSpec


@pytest.fixture
def write(tmp_path):
    """Writes text, rows, or for a workbook rows by sheet name."""

    def write(content, name="table.csv", encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix == ".xlsx":
            book = openpyxl.Workbook()
            book.remove(book.active)
            for title, rows in (content if isinstance(content, dict) else {"Sheet1": content}).items():
                sheet = book.create_sheet(title)
                for row in rows:
                    sheet.append(list(row))
            book.save(path)
        else:
            text = content if isinstance(content, str) else "\n".join(",".join(map(str, r)) for r in content)
            path.write_bytes(text.encode(encoding))
        return path

    return write


@pytest.fixture
def read():
    return lambda path=None, **keys: load(DatasetSpec(path=path, **keys)).datasets[0]


@pytest.fixture
def refused(read):
    """Gives the error that reading ends in."""

    def refused(path=None, **keys):
        with pytest.raises(InputError) as caught:
            read(path, **keys)
        return caught.value

    return refused


@pytest.fixture
def refusal(refused):
    return lambda path=None, **keys: str(refused(path, **keys))
