ALTER TABLE responses ADD COLUMN links TEXT NOT NULL DEFAULT '';
ALTER TABLE responses ADD COLUMN downloaded_at REAL NOT NULL DEFAULT 0;

-- Answers that wait for the guard, or that it holds. The stored response stands in for each.
CREATE TABLE suspects (
    url_id INTEGER PRIMARY KEY,
    site TEXT NOT NULL,
    run INTEGER NOT NULL,                   -- that got the answer
    cause TEXT NOT NULL,                    -- site or rules
    evidence TEXT,                          -- why it is held; NULL until the guard has decided
    answer BLOB NOT NULL,
    response BLOB,
    body BLOB
);
CREATE INDEX suspects_by_site ON suspects (site, url_id);
