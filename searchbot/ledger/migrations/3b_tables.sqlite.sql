ALTER TABLE responses ADD COLUMN links TEXT NOT NULL DEFAULT '';
ALTER TABLE responses ADD COLUMN downloaded_at REAL NOT NULL DEFAULT 0;

CREATE TABLE suspects (
    url_id INTEGER PRIMARY KEY,
    site TEXT NOT NULL,
    run INTEGER NOT NULL,
    cause TEXT NOT NULL,
    evidence TEXT,
    answer BLOB NOT NULL,
    response BLOB,
    body BLOB
);
CREATE INDEX suspects_by_site ON suspects (site, url_id);

-- A ledger that began as format 1 computes the rank in another way, and SQLite cannot alter a generated column.
ALTER TABLE pages RENAME TO old_pages;
CREATE TABLE pages (
    url_id INTEGER PRIMARY KEY,
    url TEXT NOT NULL,
    index_name TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    duplicate_group TEXT NOT NULL,
    canonical TEXT,
    pending_deletion TEXT,
    input_digest TEXT NOT NULL,
    text_digest TEXT NOT NULL,
    indexed_at TEXT NOT NULL,
    rank TEXT GENERATED ALWAYS AS (
        CAST(CAST(pending_deletion IS NOT NULL AS INTEGER) AS TEXT)
        || CAST(CAST(canonical IS NOT NULL AS INTEGER) AS TEXT)
        || CAST(CAST(url LIKE 'http:%' AS INTEGER) AS TEXT) || CAST(100000 + length(url) AS TEXT) || substr(url, 1, 500)
    ) VIRTUAL,
    links_digest TEXT NOT NULL,
    categories BLOB NOT NULL,
    title TEXT NOT NULL,
    full_title TEXT NOT NULL
);
INSERT INTO pages
SELECT url_id, url, index_name, fingerprint, duplicate_group, canonical, pending_deletion, input_digest, text_digest,
    indexed_at, links_digest, categories, title, full_title
FROM old_pages;
DROP TABLE old_pages;
CREATE INDEX canonicals ON pages (canonical, fingerprint) WHERE canonical IS NOT NULL;
CREATE INDEX pages_by_duplicate_group ON pages (index_name, duplicate_group, rank);

DROP INDEX document_families;
CREATE INDEX documents_by_duplicate_group ON documents (index_name, duplicate_group);
