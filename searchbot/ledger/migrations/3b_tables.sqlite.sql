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

DROP INDEX families;
DROP INDEX document_families;
CREATE INDEX pages_by_duplicate_group ON pages (index_name, duplicate_group, rank);
CREATE INDEX documents_by_duplicate_group ON documents (index_name, duplicate_group);
