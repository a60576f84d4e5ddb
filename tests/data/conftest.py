import io

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest


@pytest.fixture(scope="session")
def workbook():
    """Makes an xlsx file's bytes from sheets of rows, each row a list or a dict by column letter."""

    def save(rows, **more_sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, sheet_rows in {"First": rows, **more_sheets}.items():
            sheet = book.create_sheet(title)
            for row in sheet_rows:
                sheet.append(row)
        book.save(file := io.BytesIO())
        return file.getvalue()

    return save


@pytest.fixture(scope="session")
def parquet():
    def save(**columns):
        pq.write_table(pa.table(columns), file := io.BytesIO())
        return file.getvalue()

    return save
