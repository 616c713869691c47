-- Format 2 stored the site's answer even if the guard held the deletion that followed from it. Such answers are
-- forgotten here, so that each document stays until the site has been asked again.

-- Pages that had all turned into one, such as a maintenance page, have their documents held (pending = 3).
UPDATE documents SET pending = 3
WHERE pending > 0 AND wanted IS NULL AND delivered IS NOT NULL AND duplicate_group != ''
AND EXISTS (SELECT 1 FROM pages p WHERE p.url_id = documents.url_id AND p.fingerprint != documents.duplicate_group)
AND NOT EXISTS (SELECT 1 FROM documents d WHERE d.url_id = documents.url_id AND d.wanted IS NOT NULL);

UPDATE urls SET outcome = 'failed', note = 'its deletion was held', target = NULL, dropped = NULL, next_visit = 0,
    checked_at = NULL, checked_lastmod = NULL
WHERE id IN (SELECT url_id FROM documents WHERE pending = 3)
OR (id IN (SELECT url_id FROM pages WHERE pending_deletion IS NOT NULL)
    AND skip IS NULL AND (outcome NOT IN ('page', 'failed') OR dropped IS NOT NULL));

DELETE FROM responses WHERE url_id IN (SELECT id FROM urls WHERE note = 'its deletion was held');
DELETE FROM bodies WHERE url_id IN (SELECT id FROM urls WHERE note = 'its deletion was held');
UPDATE pages SET pending_deletion = NULL WHERE url_id IN (SELECT id FROM urls WHERE note = 'its deletion was held');

-- Only the index still has the text of the pages that turned into one. The next run takes them from there, as it does
-- any document that the ledger does not know.
DELETE FROM pages WHERE url_id IN (SELECT url_id FROM documents WHERE pending = 3);
DELETE FROM sources WHERE url_id IN (SELECT url_id FROM documents WHERE pending = 3);
DELETE FROM documents WHERE pending = 3;
