"""The rows of a SQL query, each as a small web page, so that all rules apply to them."""

from collections.abc import Generator, Mapping
from html import escape
from string import Formatter
from urllib.parse import quote

import sqlalchemy
from sqlalchemy.exc import ArgumentError, SQLAlchemyError

from searchbot.errors import ProfileError
from searchbot.profile.loader import Profile
from searchbot.profile.options.sections import DatabaseSection
from searchbot.rules.pages.categories import COLUMN_TAG
from searchbot.rules.urls.addresses import normalize

BATCH_ROWS = 200

_DRIVERS = {"mysql": "mysql+pymysql", "mariadb": "mariadb+pymysql", "postgresql": "postgresql+psycopg"}


class QueryFailedError(Exception):
    """The rows are not all there, so none counts as deleted."""


class Database:
    """One entry of the key databases. It runs the query, and gives the rows in batches."""

    def __init__(self, profile: Profile, position: int) -> None:
        """Does not connect yet."""
        self._section: DatabaseSection = profile.options.databases[position]
        self._readers_tag = profile.readers.row_tag if profile.readers.columns_line else None
        self.timeout = self._section.timeout
        self._place = f"{profile.file.path}:{profile.file.line('databases', position).number}"
        try:
            url = sqlalchemy.make_url(self._section.url.get_secret_value())
            url = url.set(drivername=_DRIVERS.get(url.drivername, url.drivername))
            if url.get_backend_name() == "sqlite" and url.database:
                # Read-only, or SQLite would create a file that is missing.
                path = profile.location.path(url.database).absolute()
                url = url.set(database=path.as_uri(), query={"mode": "ro", "uri": "true"})
            self._engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool, hide_parameters=True)
        except (ArgumentError, ValueError):
            remedy = "Write it as SQLAlchemy does: mysql://user:password@host/name or sqlite:///file.db."
            raise ProfileError(f"{self._place}: url is not a database's URL. {remedy}") from None
        except ImportError as error:
            remedy = "Install searchbot with the extra mysql or postgresql, or install the driver with pip."
            raise ProfileError(f"{self._place}: the driver {error.name} is missing. {remedy}") from None

    def batches(self) -> Generator[list[tuple[str | None, bytes]], None, None]:
        """Each row's URL and page. The first batch is empty, and comes once connected. Nothing is ever committed."""
        try:
            with self._engine.connect() as connection:
                yield []
                options = {"stream_results": True, "no_parameters": True}
                result = connection.exec_driver_sql(self._section.query, execution_options=options)
                columns = [column.lower() for column in result.keys()]  # noqa: SIM118
                self._check_columns(columns)
                for rows in result.partitions(BATCH_ROWS):
                    values = (dict(zip(columns, map(_text, row), strict=True)) for row in rows)
                    yield [(self._url(row), self._page(row)) for row in values]
        except SQLAlchemyError as error:
            cause = " ".join(str(getattr(error, "orig", None) or error).split())[:300]
            password = self._engine.url.password
            raise QueryFailedError(cause.replace(password, "***") if password else cause) from None

    def _check_columns(self, columns: list[str]) -> None:
        section = self._section
        in_url = [field for _, field, _, _ in Formatter().parse(section.url_template)]
        for name in filter(
            None, [*in_url, section.title, section.readers, *section.text, *section.categories.values()]
        ):
            if name.lower() not in columns:
                raise ProfileError(f"{self._place}: the query gives no column {name}. It gives: {', '.join(columns)}.")

    def _url(self, row: Mapping[str, str]) -> str | None:
        """None if a column of the template is empty."""
        url = ""
        for literal, field, _, _ in Formatter().parse(self._section.url_template):
            value = row[field.lower()] if field else ""
            if field and (not value or {".", ".."} & set(value.split("/"))):
                return None
            url += literal + quote(value, safe="/" if "/" in (url + literal).partition("://")[2] else "")
        return normalize(url)

    def _page(self, row: Mapping[str, str]) -> bytes:
        section = self._section
        title = escape(row[section.title.lower()]) if section.title else ""
        columns = dict.fromkeys(column.lower() for column in section.categories.values())
        tags = "".join(f'<meta name="{escape(COLUMN_TAG + name)}" content="{escape(row[name])}">' for name in columns)
        if self._readers_tag:
            # The comma keeps an empty tag from being dropped, so that no tag in the row's own HTML comes first.
            groups = row[section.readers.lower()] if section.readers else ""
            tags += f'<meta name="{escape(self._readers_tag)}" content="{escape(groups)},">'
        texts = (row[column.lower()] for column in section.text)
        body = "".join(f"<div>{text}</div>" if section.html else f"<pre>{escape(text)}</pre>" for text in texts)
        return f"<title>{title}</title>{tags}<body>{body}".encode(errors="replace")


def _text(value: object) -> str:
    if isinstance(value, (bytes, memoryview)):
        return bytes(value).decode(errors="replace")
    if isinstance(value, list):  # an array
        return ", ".join(map(_text, value))
    return "" if value is None else str(value)
