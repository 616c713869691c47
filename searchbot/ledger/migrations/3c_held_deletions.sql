-- Format 2 held a deletion by a mark on its page. The page stays until the site has been asked again.
UPDATE urls SET outcome = 'failed', note = 'its deletion was held', target = NULL, next_visit = 0, checked_at = NULL
WHERE id IN (SELECT url_id FROM pages WHERE pending_deletion IS NOT NULL)
AND skip IS NULL AND (outcome NOT IN ('page', 'failed') OR dropped LIKE 'noindex%');
UPDATE pages SET pending_deletion = NULL
WHERE pending_deletion IS NOT NULL AND url_id IN (SELECT id FROM urls WHERE note = 'its deletion was held');

-- Format 2 stored a maintenance page over the pages that had turned into it, and held the deletion of their documents
-- (pending = 3). Only the index has their text. Once the ledger has forgotten them, the next run takes them from there.
UPDATE documents SET pending = 3
WHERE pending > 0 AND wanted IS NULL AND delivered IS NOT NULL AND duplicate_group != ''
AND EXISTS (SELECT 1 FROM pages p WHERE p.url_id = documents.url_id AND p.fingerprint != documents.duplicate_group)
AND NOT EXISTS (SELECT 1 FROM documents d WHERE d.url_id = documents.url_id AND d.wanted IS NOT NULL);
UPDATE urls SET outcome = 'failed', note = 'its deletion was held', target = NULL, next_visit = 0, checked_at = NULL
WHERE id IN (SELECT url_id FROM documents WHERE pending = 3);
DELETE FROM pages WHERE url_id IN (SELECT url_id FROM documents WHERE pending = 3);
DELETE FROM sources WHERE url_id IN (SELECT url_id FROM documents WHERE pending = 3);
DELETE FROM responses WHERE url_id IN (SELECT url_id FROM documents WHERE pending = 3);
DELETE FROM bodies WHERE url_id IN (SELECT url_id FROM documents WHERE pending = 3);
DELETE FROM documents WHERE pending = 3;
