ALTER TABLE responses ADD COLUMN links TEXT COLLATE "C" NOT NULL DEFAULT '';
ALTER TABLE responses ADD COLUMN downloaded_at DOUBLE PRECISION NOT NULL DEFAULT 0;

CREATE TABLE suspects (
    url_id BIGINT PRIMARY KEY,
    site TEXT COLLATE "C" NOT NULL,
    run BIGINT NOT NULL,
    cause TEXT COLLATE "C" NOT NULL,
    evidence TEXT COLLATE "C",
    answer BYTEA NOT NULL,
    response BYTEA,
    body BYTEA
);
CREATE INDEX suspects_by_site ON suspects (site, url_id);

ALTER INDEX families RENAME TO pages_by_duplicate_group;
ALTER INDEX document_families RENAME TO documents_by_duplicate_group;
ALTER INDEX held_sites RENAME TO leased_sites;
ALTER TABLE changes RENAME COLUMN families TO duplicate_groups;
ALTER TABLE handovers RENAME COLUMN leads TO links;

-- What the workers of an unfinished crawl told each other. The next crawl resumes it from the start URLs.
DELETE FROM facts WHERE name = 'shared crawl';
DELETE FROM handovers;
