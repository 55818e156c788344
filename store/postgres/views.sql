-- What users query. docs/scaling.md promises these names and columns: add to them, and take nothing away.

CREATE FUNCTION forage.number_of(key bytea) RETURNS bigint LANGUAGE sql IMMUTABLE PARALLEL SAFE
	AS $$ SELECT ('x' || encode(substring(key FROM 2), 'hex'))::bit(64)::bigint $$;

CREATE VIEW forage.pages AS
	SELECT forage.number_of(key) AS number, url, site, title, language, depth, label, label_source,
		CASE WHEN label IS NOT NULL THEN score END AS score,
		CASE WHEN label IS NOT NULL THEN relevance END AS relevance,
		wanted, duplicate_of, exact_duplicate, fetched_at, changed_at
	FROM forage.kv_pages WHERE NOT gone;

CREATE VIEW forage.urls AS
	SELECT url, substring(url FROM '^[a-z]+://([^/?#]*)') AS host,
		(ARRAY['queued', 'outside', 'stored', 'redirected', 'failed', 'withheld', 'file', 'trap', 'read'])[state] AS state,
		reason, target AS redirects_to, depth, score, in_links
	FROM forage.kv_links;

CREATE VIEW forage.queue AS
	SELECT url, substring(url FROM '^[a-z]+://([^/?#]*)') AS host, depth, score, in_links
	FROM forage.kv_links WHERE state = 1;

-- A key begins with the number of its table: 7 for links, 12 for features.
CREATE VIEW forage.links AS
	SELECT page.url AS from_url, link.url AS to_url
	FROM forage.kv_pages page
	JOIN forage.kv_features features ON features.key = set_byte(page.key, 0, 12)
	CROSS JOIN unnest(features.links_to) AS found (id)
	JOIN forage.kv_links link ON link.key = '\x07'::bytea || int8send(found.id)
	WHERE NOT page.gone;

CREATE VIEW forage.labels AS
	SELECT url, label, source, labelled_at FROM forage.kv_labels;
