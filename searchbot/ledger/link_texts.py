"""The texts of the links to each document. They are known only once every page has been visited."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, islice
from operator import itemgetter

import msgspec

from searchbot.ledger.database import Database
from searchbot.ledger.encoding import decompress, readers_mark_sql
from searchbot.ledger.outbox import Pending

MAX_TEXTS = 50
_COUNTED_IN_MEMORY = 100_000

_decode = msgspec.msgpack.Decoder(dict[str, list[str]]).decode


def gather_link_texts(database: Database) -> None:
    """Makes the documents whose link texts changed pending. A restricted page's count only for pages of its readers."""
    database.reset_work_table("links")
    database.reset_work_table("gathered")
    for counts in _count_links(database):
        database.execute_many(
            "INSERT INTO links VALUES (?, ?, ?, ?)", ((*link, pages) for link, pages in counts.items())
        )
    rows = database.stream(
        f"""SELECT duplicate_group, text
        FROM links CROSS JOIN urls u LEFT JOIN urls t ON t.url = u.target CROSS JOIN pages
        WHERE u.url = links.url AND url_id = coalesce(t.id, u.id)
            AND readers IN ('', {readers_mark_sql("duplicate_group")})
        GROUP BY duplicate_group, text ORDER BY duplicate_group, sum(sources) DESC, text"""
    )
    gathered = (
        (duplicate_group, msgspec.json.encode([text for _, text in islice(group, MAX_TEXTS)]))
        for duplicate_group, group in groupby(rows, itemgetter(0))
    )
    while batch := list(islice(gathered, 1000)):
        database.execute_many("INSERT INTO gathered VALUES (?, ?)", batch)
    texts_now = "(SELECT texts FROM gathered WHERE duplicate_group = documents.duplicate_group)"
    database.execute(
        f"""UPDATE documents SET link_text = {texts_now}, pending = {Pending.SEND}
        WHERE wanted IS NOT NULL AND link_text IS DISTINCT FROM {texts_now}"""
    )
    database.execute("DROP TABLE links")
    database.execute("DROP TABLE gathered")


def _count_links(database: Database) -> Iterator[Counter[tuple[str, str, str]]]:
    counts = Counter[tuple[str, str, str]]()
    sql = f"SELECT link_texts, {readers_mark_sql('fingerprint')} FROM sources JOIN pages USING (url_id)"
    for packed, readers in database.stream(f"{sql} WHERE link_texts IS NOT NULL"):
        counts.update((url, text, readers) for url, texts in _decode(decompress(packed)).items() for text in texts)
        if len(counts) > _COUNTED_IN_MEMORY:
            yield counts
            counts = Counter()
    yield counts
