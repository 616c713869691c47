-- Format 2 held a deletion by a mark on its page. The page stays until the site has been asked again.
UPDATE urls SET outcome = 'failed', note = 'its deletion was held', target = NULL, next_visit = 0, checked_at = NULL
WHERE id IN (SELECT url_id FROM pages WHERE pending_deletion IS NOT NULL)
AND skip IS NULL AND (outcome NOT IN ('page', 'failed') OR dropped LIKE 'noindex%');
UPDATE pages SET pending_deletion = NULL
WHERE pending_deletion IS NOT NULL AND url_id IN (SELECT id FROM urls WHERE note = 'its deletion was held');
