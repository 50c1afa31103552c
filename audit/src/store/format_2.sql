-- Makes format 2 of format 1.
--
-- Facts of format 1 lack requests for review and force-pushed bases. They take a moved issue for a
-- resolved one, and misread Jira's retired statuses and new workflows. So each row now says in which
-- format it was read, and the next pass over each list reaches back to the oldest of them.

ALTER TABLE facts ADD COLUMN format INTEGER NOT NULL DEFAULT 1;

INSERT INTO passes (list, stands_at, watermark)
SELECT list, stands_at, min(watermark, coalesce(oldest, watermark))
FROM passes, (SELECT min(unixepoch(body ->> 'updated_at')) AS oldest FROM facts)
WHERE id IN (SELECT max(id) FROM passes GROUP BY list);
