-- The ledger's current schema. schema.postgresql.sql has the same tables and columns, and those for sharing a crawl.
-- To change it, edit both files and add a step: see __init__.py.

-- Single values that outlive a run, as JSON.
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,                     -- crawl, apply or refresh
    started_at TEXT NOT NULL,
    finished_at TEXT,
    complete INTEGER NOT NULL DEFAULT 0,    -- every URL was visited
    exit_code INTEGER,
    result TEXT,
    counts TEXT NOT NULL DEFAULT '{}',
    option TEXT,                            -- the one that kept it to some pages: --url or --due
    problems TEXT NOT NULL DEFAULT '[]'     -- the messages that it ended with
);

-- The pages that the latest runs added, changed, moved and removed. history.py has the limits.
CREATE TABLE run_changes (
    run INTEGER NOT NULL,
    position INTEGER NOT NULL,
    kind TEXT NOT NULL,
    url TEXT NOT NULL,
    reason TEXT NOT NULL,
    PRIMARY KEY (run, position)
);

-- Every known URL. Those that are due are the queue.
CREATE TABLE urls (
    id INTEGER PRIMARY KEY,
    url TEXT NOT NULL UNIQUE,
    site TEXT NOT NULL,
    -- How the last run that reached it got there.
    run INTEGER NOT NULL,
    role TEXT NOT NULL DEFAULT 'page',      -- or single page, sitemap, folder, row and so on
    priority INTEGER NOT NULL DEFAULT 0,    -- lower numbers go first
    parent INTEGER,                         -- NULL for a start URL; 0 if found in the index or a robots.txt
    depth INTEGER NOT NULL,
    redirects INTEGER NOT NULL DEFAULT 0,   -- how many in a row led to it
    named INTEGER NOT NULL DEFAULT 0,       -- the user named it, so rules do not apply
    orphan INTEGER NOT NULL DEFAULT 0,      -- its parent no longer links to it
    suspicion INTEGER NOT NULL DEFAULT 0,   -- how likely it is to be in an endless series
    skip TEXT,                              -- the rule that keeps it from being fetched
    due INTEGER NOT NULL DEFAULT 0,         -- a urls.Due
    lastmod TEXT,                           -- as a sitemap gives it
    -- What the site last answered.
    checked_run INTEGER NOT NULL DEFAULT 0,
    checked_lastmod TEXT,
    outcome TEXT,                           -- a urls.Outcome
    note TEXT,
    target TEXT,                            -- of its redirect, which a failure does not erase
    closed INTEGER NOT NULL DEFAULT 0,      -- a rule stops its links
    dropped TEXT,                           -- why its page gives no document
    -- When to ask again. Times are seconds since 1970.
    checked_at REAL,
    dead_since REAL,
    revisit_after REAL NOT NULL DEFAULT 0,  -- the interval that its history suggests
    next_visit REAL NOT NULL DEFAULT 0      -- kept within the profile's bounds
);
CREATE INDEX due_urls ON urls (site, priority, depth, id) WHERE due > 0;

-- The last good response of a URL. Bodies, extracts and sources are compressed with Zstandard.
CREATE TABLE responses (
    url_id INTEGER PRIMARY KEY,
    digest TEXT NOT NULL,
    size INTEGER NOT NULL,
    content_type TEXT NOT NULL,
    robots TEXT NOT NULL,
    etag TEXT,
    last_modified TEXT,
    changed TEXT,                           -- Last-Modified when this body was first seen
    input_digest TEXT NOT NULL,             -- of all that the extract was made from
    extract BLOB NOT NULL,
    links TEXT NOT NULL DEFAULT '',         -- its Link, Refresh and Content-Disposition headers
    downloaded_at REAL NOT NULL DEFAULT 0   -- when the site last sent the whole body
);
CREATE TABLE bodies (url_id INTEGER PRIMARY KEY, body BLOB NOT NULL);

-- What each URL gives to the index, duplicates included.
CREATE TABLE pages (
    url_id INTEGER PRIMARY KEY,
    url TEXT NOT NULL,
    index_name TEXT NOT NULL,
    fingerprint TEXT NOT NULL,              -- of title and text
    duplicate_group TEXT NOT NULL,          -- the fingerprint, or that of its canonical page
    canonical TEXT,
    pending_deletion TEXT,                  -- the evidence for deleting it
    input_digest TEXT NOT NULL,             -- of all that the source was made from
    text_digest TEXT NOT NULL,              -- of its source
    indexed_at TEXT NOT NULL,
    -- The page with the lowest rank represents its duplicate group. The order of the crawl plays no part.
    rank TEXT GENERATED ALWAYS AS (
        CAST(CAST(pending_deletion IS NOT NULL AS INTEGER) AS TEXT)
        || CAST(CAST(canonical IS NOT NULL AS INTEGER) AS TEXT)
        || CAST(CAST(url LIKE 'http:%' AS INTEGER) AS TEXT) || CAST(100000 + length(url) AS TEXT) || substr(url, 1, 500)
    ) VIRTUAL,
    links_digest TEXT NOT NULL,
    categories BLOB NOT NULL,
    title TEXT NOT NULL,                    -- as extracted
    full_title TEXT NOT NULL,               -- as the page has it
    changed_fields TEXT                     -- of its document, when that last changed
);
CREATE INDEX pages_by_duplicate_group ON pages (index_name, duplicate_group, rank);
CREATE INDEX canonicals ON pages (canonical, fingerprint) WHERE canonical IS NOT NULL;
CREATE TABLE sources (
    url_id INTEGER PRIMARY KEY,
    emphasis BLOB,
    link_texts BLOB,                        -- of its links, by their targets
    source BLOB NOT NULL,                   -- the document without index, categories and indexed_at
    sections BLOB                           -- where they are in its content, and their anchors
);

-- The outbox: one document for each duplicate group of an index.
CREATE TABLE documents (
    index_name TEXT NOT NULL,
    id TEXT NOT NULL,
    url_id INTEGER NOT NULL,
    url TEXT NOT NULL,
    duplicate_group TEXT NOT NULL,
    categories BLOB,                        -- of the whole group, if other pages add to its own page's
    link_text BLOB,                         -- of the links to any page of the group
    wanted TEXT,                            -- the digest that the index should hold; NULL to delete
    delivered TEXT,                         -- the digest that the index last acknowledged
    pending INTEGER NOT NULL,               -- an outbox.Pending
    error TEXT,
    PRIMARY KEY (index_name, id)
);
CREATE INDEX documents_by_duplicate_group ON documents (index_name, duplicate_group);
CREATE INDEX document_urls ON documents (url_id);
CREATE INDEX pending_documents ON documents (pending) WHERE pending > 0;

-- For search by meaning: the vectors of each indexed page, and a cache of them by passage.
CREATE TABLE page_vectors (
    url_id INTEGER PRIMARY KEY,
    text_digest TEXT NOT NULL,              -- of the source that they were made from
    model TEXT NOT NULL,
    unread_language TEXT,                   -- the page's, if the model does not know it
    packed BLOB                             -- as they are sent with its document
);
CREATE TABLE passage_vectors (
    digest TEXT NOT NULL,                   -- of the model and the passage's text
    url_id INTEGER NOT NULL,                -- this and the next two name the row of page_vectors that uses it
    text_digest TEXT NOT NULL,
    model TEXT NOT NULL,
    vector BLOB NOT NULL,
    PRIMARY KEY (digest, url_id, text_digest, model)
);

-- What each of the user's sinks was sent.
CREATE TABLE sink_documents (
    sink TEXT NOT NULL,
    id TEXT NOT NULL,
    url_id INTEGER NOT NULL,
    url TEXT NOT NULL,
    delivered TEXT,                         -- the digest that the sink last acknowledged
    in_doubt INTEGER NOT NULL,              -- it may hold anything under this id, or nothing
    PRIMARY KEY (sink, id)
);

-- Answers that would cost a page its text, until the guard lets them in. The stored response is used meanwhile.
CREATE TABLE suspects (
    url_id INTEGER PRIMARY KEY,
    site TEXT NOT NULL,
    run INTEGER NOT NULL,                   -- the run that got the answer
    cause TEXT NOT NULL,                    -- a suspects.Cause
    evidence TEXT,                          -- why it is held; NULL until the guard has decided
    answer BLOB NOT NULL,
    response BLOB,
    body BLOB
);
CREATE INDEX suspects_by_site ON suspects (site, url_id);
