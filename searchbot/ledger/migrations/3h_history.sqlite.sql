ALTER TABLE runs ADD COLUMN option TEXT;
ALTER TABLE runs ADD COLUMN problems TEXT NOT NULL DEFAULT '[]';
ALTER TABLE pages ADD COLUMN changed_fields TEXT;
CREATE TABLE run_changes (
    run INTEGER NOT NULL,
    position INTEGER NOT NULL,
    kind TEXT NOT NULL,
    url TEXT NOT NULL,
    reason TEXT NOT NULL,
    PRIMARY KEY (run, position)
);
