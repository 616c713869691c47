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

-- Format 2 held a deletion by a mark on its page. The page stays until the site has been asked again.
UPDATE urls SET outcome = 'failed', note = 'its deletion was held', target = NULL, next_visit = 0, checked_at = NULL
WHERE id IN (SELECT url_id FROM pages WHERE leaving IS NOT NULL)
AND skip IS NULL AND (outcome NOT IN ('page', 'failed') OR dropped LIKE 'noindex%');
UPDATE pages SET leaving = NULL
WHERE leaving IS NOT NULL AND url_id IN (SELECT id FROM urls WHERE note = 'its deletion was held');

ALTER TABLE urls RENAME COLUMN turn TO priority;
ALTER TABLE responses RENAME COLUMN stamp TO input_digest;
ALTER TABLE pages RENAME COLUMN stamp TO input_digest;
ALTER TABLE pages RENAME COLUMN family TO duplicate_group;
ALTER TABLE pages RENAME COLUMN leaving TO pending_deletion;
ALTER TABLE documents RENAME COLUMN family TO duplicate_group;
-- Workers of format 2 cannot go on with this ledger, so the next crawl takes theirs up as an interrupted one.
DELETE FROM facts WHERE name = 'shared crawl';
