"""What a user may state about a file. Light to import, because the command line lists these choices."""

from dataclasses import dataclass

from dpviz.errors import InputError
from dpviz.limits import MAX_HEADER_ROW

CHOICES = {
    # Only encodings without a shift state, in which one line's bytes cannot change the meaning of the next.
    "encoding": {
        "utf-8": "UTF-8",
        "utf-16-le": "UTF-16, little-endian",
        "utf-16-be": "UTF-16, big-endian",
        "cp1252": "Windows, Western European",
        "cp1250": "Windows, Central European",
        "cp1251": "Windows, Cyrillic",
        "cp1253": "Windows, Greek",
        "cp1254": "Windows, Turkish",
        "cp932": "Windows, Japanese",
        "gbk": "Windows, Simplified Chinese",
        "cp949": "Windows, Korean",
        "mac-roman": "Classic Mac",
    },
    "delimiter": {"comma": "Comma", "semicolon": "Semicolon", "tab": "Tab", "pipe": "Pipe"},
    "decimal": {"point": "Point: 1,234.5", "comma": "Comma: 1.234,5"},
    "date_order": {"ymd": "Year first: 2024-01-31", "dmy": "Day first: 31/01/2024", "mdy": "Month first: 01/31/2024"},
}


class OptionNeeded(InputError):
    """The file can be read once the user states `option`, which is a field of ReadOptions."""

    def __init__(self, message: str, option: str = "") -> None:
        super().__init__(message)
        self.option = option


@dataclass(frozen=True)
class ReadOptions:
    """None means not stated."""

    encoding: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    date_order: str | None = None
    header_row: int | None = None  # counted from 1
    sheet: str | None = None
    date_columns: tuple[str, ...] = ()
    number_columns: tuple[str, ...] = ()  # needed only when strict, which cannot look

    def __post_init__(self) -> None:
        for option, choices in CHOICES.items():
            value = getattr(self, option)
            if value is not None and value not in choices:
                raise InputError(f"{option} must be one of {', '.join(choices)}, not {value!r}.")
        if self.header_row is not None and self.header_row not in range(1, MAX_HEADER_ROW + 1):
            raise InputError(f"header_row must be a whole number from 1 to {MAX_HEADER_ROW}, not {self.header_row!r}.")


NOTHING_STATED = ReadOptions()
