ALTER TABLE urls RENAME COLUMN turn TO priority;
ALTER TABLE responses RENAME COLUMN stamp TO input_digest;
ALTER TABLE pages RENAME COLUMN stamp TO input_digest;
ALTER TABLE pages RENAME COLUMN family TO duplicate_group;
ALTER TABLE pages RENAME COLUMN leaving TO pending_deletion;
ALTER TABLE documents RENAME COLUMN family TO duplicate_group;
