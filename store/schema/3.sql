-- Puts right the series that 0.1.0 named wrongly. The runs stay as they were written.

-- llama-bench's automatic settings are no longer in a case's name.
UPDATE OR IGNORE series SET name = substr(name, 1, instr(name, 'MiB/')) || replace(replace(
  substr(name, instr(name, 'MiB/') + 1), '/ngl=-1,', '/'), ',fa=-1', '')
WHERE name GLOB '*[0-9]MiB/[pt][pg][0-9]*';

-- 0.1.0 stored Gb/s as bytes/s, and GBps as bits/s, and kept no trace of which it was given. So the
-- next value of such a series decides its unit, once.
ALTER TABLE series ADD COLUMN other_unit TEXT;
UPDATE series
SET other_unit = iif(unit = 'bits/s', 'bytes/s', 'bits' || substr(unit, length('bytes') + 1))
WHERE (unit IN ('bits/s', 'bytes') OR unit GLOB 'bytes/*')
  AND ((SELECT user_version FROM pragma_user_version) = 1 OR '0.1.0' = (
    SELECT json_extract(run.rest, '$.version')
    FROM visit JOIN comparison c ON c.key = visit.comparison JOIN run ON run.key = c.run
    WHERE visit.key = (SELECT max(visit) FROM reading WHERE series = series.key)));

CREATE TRIGGER settle_unit BEFORE INSERT ON series BEGIN
  UPDATE OR IGNORE series SET unit = new.unit, other_unit = NULL
  WHERE (name, machine, timer, gate, origin) = (new.name, new.machine, new.timer, new.gate, new.origin)
    AND other_unit NOT NULL AND new.unit IN (unit, other_unit);
END;
