-- What is going on right now. These tables have a file of their own, and none of it needs to last.
CREATE TABLE IF NOT EXISTS workers (
    session TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    kind TEXT NOT NULL,                     -- of its run
    started_at REAL NOT NULL,
    seen_at REAL NOT NULL,
    expires REAL NOT NULL,                  -- the end of its lease on all its sites
    sites INTEGER NOT NULL DEFAULT 0,
    visited INTEGER NOT NULL DEFAULT 0,
    rate REAL NOT NULL DEFAULT 0
);

-- Pages to refresh, for the run that has the ledger.
CREATE TABLE IF NOT EXISTS requests (url TEXT NOT NULL);
