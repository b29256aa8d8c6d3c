-- A step that has been released is never edited: a change is a further step. The views are the
-- interface, and only ever gain columns. The tables may be rearranged beneath them.
--
-- Runs: a record's JSON members go in the columns of their name, and those that have none go in
-- `rest`. So a new member of the result is kept without a new step.
--
-- History: a reading is a value of a series at a visit, and a visit is one look at a commit, by a
-- side of a comparison or by an import. Readings are clustered by series and repeat what a trend
-- needs of their outcome, so reading one series costs the same whatever else the file holds.

CREATE TABLE run (
  key INTEGER PRIMARY KEY, time INTEGER NOT NULL, id TEXT NOT NULL UNIQUE,
  kind TEXT NOT NULL, verdict TEXT NOT NULL, gate TEXT, seed INTEGER, note TEXT,
  rest TEXT NOT NULL);
CREATE INDEX run_by_time ON run (time);

CREATE TABLE comparison (
  key INTEGER PRIMARY KEY, run INTEGER NOT NULL REFERENCES run,
  base_commit TEXT, head_commit TEXT, branch TEXT, machine TEXT NOT NULL,
  verdict TEXT NOT NULL, rest TEXT NOT NULL);
CREATE INDEX comparison_by_run ON comparison (run);

CREATE TABLE outcome (
  key INTEGER PRIMARY KEY, comparison INTEGER NOT NULL REFERENCES comparison,
  id TEXT NOT NULL, unit TEXT NOT NULL, better TEXT NOT NULL, gated BOOLEAN NOT NULL,
  verdict TEXT NOT NULL, note TEXT, base REAL, head REAL, change REAL, low REAL,
  high REAL, base_spread REAL, head_spread REAL, threshold REAL, pairs INTEGER,
  rest TEXT NOT NULL);
CREATE INDEX outcome_by_comparison ON outcome (comparison);

CREATE TABLE pair (
  outcome INTEGER NOT NULL REFERENCES outcome, number INTEGER NOT NULL,
  base REAL, head REAL, head_first BOOLEAN NOT NULL,
  PRIMARY KEY (outcome, number)) WITHOUT ROWID;

CREATE TABLE project (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE revision (
  key INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, time INTEGER NOT NULL, subject TEXT,
  from_git BOOLEAN NOT NULL,
  position INTEGER, -- by parents, then time
  same_as INTEGER   -- one revision for all between which nothing that matters changed
);

CREATE TABLE parent (
  child INTEGER NOT NULL REFERENCES revision, number INTEGER NOT NULL, id TEXT NOT NULL,
  PRIMARY KEY (child, number)) WITHOUT ROWID;

CREATE TABLE visit (
  key INTEGER PRIMARY KEY, revision INTEGER NOT NULL REFERENCES revision,
  branch TEXT, mainline BOOLEAN NOT NULL,
  role INTEGER NOT NULL, -- 0: base, 1: imported, 2: head
  comparison INTEGER REFERENCES comparison, driver TEXT, kernel TEXT, compiler TEXT);
CREATE INDEX visit_by_revision ON visit (revision);
CREATE INDEX visit_by_mainline ON visit (mainline);

CREATE TABLE series (
  key INTEGER PRIMARY KEY, name TEXT NOT NULL, machine TEXT NOT NULL, timer TEXT NOT NULL,
  gate TEXT NOT NULL, unit TEXT NOT NULL, better TEXT,
  metric TEXT NOT NULL, -- the name, after aliases
  UNIQUE (name, machine, timer, gate, unit));
CREATE INDEX series_by_metric ON series (metric);

CREATE TABLE alias (
  old TEXT NOT NULL, new TEXT NOT NULL, time INTEGER NOT NULL, UNIQUE (old, new));

CREATE TABLE reading (
  series INTEGER NOT NULL REFERENCES series, visit INTEGER NOT NULL REFERENCES visit,
  value REAL NOT NULL, base REAL, change REAL, low REAL, high REAL,
  decided BOOLEAN, accepted BOOLEAN, unbiased REAL,
  PRIMARY KEY (series, visit, value)) WITHOUT ROWID;

CREATE VIEW runs AS SELECT
  id AS run, time, kind, verdict, gate, seed, note,
  json_extract(rest, '$.origin.project') AS project,
  json_extract(rest, '$.origin.event') AS event,
  nullif(json_extract(rest, '$.origin.pull_request'), 0) AS pull_request,
  json_extract(rest, '$.seconds') AS seconds, json_extract(rest, '$.version') AS version,
  json_extract(rest, '$.config') AS config
FROM run;

CREATE VIEW comparisons AS SELECT
  c.key AS comparison, run.id AS run, run.time, base_commit, head_commit, branch,
  c.verdict, machine, json_extract(c.rest, '$.artifacts.status') AS artifacts,
  json_extract(c.rest, '$.base.label') AS base_label,
  json_extract(c.rest, '$.head.label') AS head_label,
  json_extract(c.rest, '$.head.dirty') AS dirty,
  json_extract(c.rest, '$.base.build') AS base_build,
  json_extract(c.rest, '$.head.build') AS head_build
FROM comparison c JOIN run ON run.key = c.run;

CREATE VIEW hardware AS SELECT
  key AS comparison, json_extract(h, '$.cpu') AS cpu, json_extract(h, '$.cores') AS cores,
  json_extract(h, '$.usable_cpus') AS usable_cpus, json_extract(h, '$.memory') AS memory,
  json_extract(h, '$.governor') AS governor, json_extract(h, '$.kernel') AS kernel,
  json_extract(h, '$.compiler') AS compiler,
  json_extract(h, '$.virtualisation') AS virtualisation,
  json_extract(h, '$.load') AS load, json_extract(h, '$.threads') AS threads,
  json_extract(h, '$.gpus[0].model') AS gpu,
  json_extract(h, '$.gpus[0].driver') AS driver, json_extract(h, '$.gpus') AS gpus
FROM (SELECT key, json_extract(rest, '$.hardware') AS h FROM comparison);

CREATE VIEW commands AS SELECT
  c.key AS comparison, json_extract(value, '$.name') AS benchmark,
  json_extract(value, '$.base_command') AS base_command,
  json_extract(value, '$.head_command') AS head_command,
  json_extract(value, '$.env') AS env, json_extract(value, '$.output.status') AS output
FROM comparison c, json_each(c.rest, '$.benchmarks');

CREATE VIEW artifacts AS SELECT
  c.key AS comparison, json_extract(value, '$.path') AS path,
  json_extract(value, '$.base_hash') AS base_hash,
  json_extract(value, '$.head_hash') AS head_hash,
  json_extract(value, '$.base_size') AS base_size,
  json_extract(value, '$.head_size') AS head_size
FROM comparison c, json_each(c.rest, '$.artifacts.files');

CREATE VIEW findings AS SELECT
  c.key AS comparison, json_extract(value, '$.severity') AS severity,
  json_extract(value, '$.benchmark') AS benchmark,
  json_extract(value, '$.message') AS message, json_extract(value, '$.detail') AS detail
FROM comparison c, json_each(c.rest, '$.findings');

CREATE VIEW metrics AS SELECT
  comparison, id AS metric, unit, better, gated, verdict, note, base, head, change, low,
  high, base_spread, head_spread, threshold, pairs
FROM outcome;

CREATE VIEW samples AS SELECT
  comparison, id AS metric, number AS pair, pair.base, pair.head,
  iif(head_first, 'head', 'base') AS first
FROM outcome JOIN pair ON pair.outcome = outcome.key;

CREATE VIEW commits AS SELECT
  id AS commit_id, position, time, subject,
  (SELECT group_concat(id, ' ') FROM parent WHERE child = revision.key) AS parents
FROM revision;

CREATE VIEW readings AS SELECT
  metric, series.machine, timer, series.gate, unit, better, revision.id AS commit_id,
  position, revision.time, visit.branch, mainline,
  CASE role WHEN 0 THEN 'base' WHEN 1 THEN 'imported' ELSE 'head' END AS role,
  value, base, change, low, high, run.id AS run, run.time AS run_time, comparison,
  (SELECT position FROM revision b WHERE b.id = base_commit AND b.position < revision.position)
    AS base_position
FROM series JOIN reading ON reading.series = series.key
  JOIN visit ON visit.key = reading.visit JOIN revision ON revision.key = visit.revision
  LEFT JOIN comparison c ON c.key = visit.comparison LEFT JOIN run ON run.key = c.run;

-- Chooses among a commit's readings as store/history.c does. Each SELECT has a single window, as
-- SQLite would otherwise not pass a condition on the metric down to the index.
CREATE VIEW points AS SELECT
  metric, machine, timer, gate, unit, better, commit_id, position, time,
  iif(size % 2, value, value / 2 + next / 2) AS value, base, change, low, high, run
FROM (
  SELECT *, row_number() OVER tied AS place, count(*) OVER tied AS size,
    lead(value) OVER tied AS next
  FROM (
    SELECT *, rank() OVER (PARTITION BY metric, machine, timer, gate, unit, position
      ORDER BY role = 'base', role = 'imported', base_position DESC, run_time DESC,
        comparison DESC) AS rank
    FROM readings WHERE mainline)
  WHERE rank = 1
  WINDOW tied AS (PARTITION BY metric, machine, timer, gate, unit, position
    ORDER BY value ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING))
WHERE place = (size + 1) / 2;
