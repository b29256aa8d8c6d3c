-- Projects that share a database have series, aliases and default branches of their own.
--
-- An origin is a project as runs and imports spelled it. store/projects.c works out which origins
-- are one project.

DROP VIEW points;
DROP VIEW readings;

CREATE TABLE origin (
  key INTEGER PRIMARY KEY, name TEXT NOT NULL, -- '' where nothing named it
  url TEXT, branch TEXT,                       -- its web page and its default branch
  project TEXT NOT NULL);

CREATE TEMP TABLE named AS SELECT
  key AS run, coalesce(json_extract(rest, '$.origin.project'), '') AS name,
  json_extract(rest, '$.origin.project_url') AS url,
  json_extract(rest, '$.origin.default_branch') AS branch
FROM run WHERE key IN (SELECT run FROM comparison WHERE head_commit NOT NULL);
CREATE INDEX named_by_run ON named (run);

INSERT INTO origin (name, project) SELECT name, name FROM named GROUP BY name ORDER BY min(run);
INSERT INTO origin (name, project) SELECT '', ''
WHERE EXISTS (SELECT 1 FROM visit WHERE comparison IS NULL) AND '' NOT IN (SELECT name FROM origin);
UPDATE origin SET
  url = (SELECT url FROM named WHERE name = origin.name AND url NOT NULL ORDER BY run DESC),
  branch = (SELECT branch FROM named WHERE name = origin.name AND branch NOT NULL ORDER BY run DESC);
UPDATE origin SET url = (SELECT value FROM project WHERE name = 'url')
WHERE name = '' AND NOT EXISTS (SELECT 1 FROM origin WHERE url NOT NULL);
DROP TABLE project;

ALTER TABLE visit ADD COLUMN origin INTEGER REFERENCES origin;
UPDATE visit SET origin = (SELECT key FROM origin WHERE name = coalesce(
  (SELECT name FROM comparison c JOIN named USING (run) WHERE c.key = visit.comparison), ''));
DROP INDEX visit_by_mainline;
CREATE INDEX visit_by_origin ON visit (origin, mainline);

-- A series keeps its key for the origin of its first reading, so that most readings stay in place.
CREATE TABLE new_series (
  key INTEGER PRIMARY KEY, origin INTEGER NOT NULL REFERENCES origin, name TEXT NOT NULL,
  machine TEXT NOT NULL, timer TEXT NOT NULL, gate TEXT NOT NULL, unit TEXT NOT NULL, better TEXT,
  metric TEXT NOT NULL, -- the name, after aliases
  UNIQUE (name, machine, timer, gate, unit, origin));
INSERT INTO new_series SELECT series.key, origin, name, machine, timer, gate, unit, better, metric
FROM series JOIN visit ON visit.key = (SELECT min(visit) FROM reading WHERE series = series.key);

CREATE TEMP TABLE split (key INTEGER PRIMARY KEY, old, origin, UNIQUE (old, origin));
INSERT INTO split (old, origin) SELECT DISTINCT s.key, visit.origin
FROM new_series s JOIN reading ON series = s.key JOIN visit ON visit.key = visit
WHERE (SELECT count(*) FROM origin) > 1 AND visit.origin != s.origin;
INSERT INTO new_series SELECT
  split.key + (SELECT max(key) FROM series), origin, name, machine, timer, gate, unit, better, metric
FROM split JOIN series ON series.key = old;
UPDATE reading SET series = split.key + (SELECT max(key) FROM series)
FROM split JOIN visit ON visit.origin = split.origin
WHERE reading.series = old AND reading.visit = visit.key;

DROP TABLE series;
ALTER TABLE new_series RENAME TO series;
CREATE INDEX series_by_metric ON series (metric);

CREATE TABLE new_alias (
  origin INTEGER NOT NULL REFERENCES origin, old TEXT NOT NULL, new TEXT NOT NULL,
  time INTEGER NOT NULL, UNIQUE (origin, old, new));
INSERT OR IGNORE INTO new_alias SELECT origin.key, old, new, alias.time
FROM named JOIN origin USING (name) JOIN run ON run.key = run, json_each(rest, '$.aliases') used
  JOIN alias ON old = used.key AND new = used.value
ORDER BY alias.rowid;
DROP TABLE alias;
ALTER TABLE new_alias RENAME TO alias;

DROP TABLE named;
DROP TABLE split;

CREATE VIEW readings AS SELECT
  metric, series.machine, timer, series.gate, unit, better, revision.id AS commit_id,
  position, revision.time, visit.branch, mainline,
  CASE role WHEN 0 THEN 'base' WHEN 1 THEN 'imported' ELSE 'head' END AS role,
  value, base, change, low, high, run.id AS run, run.time AS run_time, comparison,
  (SELECT position FROM revision b WHERE b.id = base_commit AND b.position < revision.position)
    AS base_position,
  project
FROM series JOIN origin ON origin.key = series.origin JOIN reading ON reading.series = series.key
  JOIN visit ON visit.key = reading.visit JOIN revision ON revision.key = visit.revision
  LEFT JOIN comparison c ON c.key = visit.comparison LEFT JOIN run ON run.key = c.run;

-- Chooses among a commit's readings as store/history.c does. Each SELECT has a single window, as
-- SQLite would otherwise not pass a condition on the metric down to the index.
CREATE VIEW points AS SELECT
  metric, machine, timer, gate, unit, better, commit_id, position, time,
  iif(size % 2, value, value / 2 + next / 2) AS value, base, change, low, high, run, project
FROM (
  SELECT *, row_number() OVER tied AS place, count(*) OVER tied AS size,
    lead(value) OVER tied AS next
  FROM (
    SELECT *, rank() OVER (PARTITION BY metric, project, machine, timer, gate, unit, position
      ORDER BY role = 'base', role = 'imported', base_position DESC, run_time DESC,
        comparison DESC) AS rank
    FROM readings WHERE mainline)
  WHERE rank = 1
  WINDOW tied AS (PARTITION BY metric, project, machine, timer, gate, unit, position
    ORDER BY value ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING))
WHERE place = (size + 1) / 2;
