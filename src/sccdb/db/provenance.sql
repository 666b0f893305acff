-- One row for each value of each test: the cell it came from, or the rule that made it.
WITH tests AS ({values}),
cells AS (
    SELECT * EXCLUDE (names, texts), unnest(names) AS column_name, unnest(texts) AS value FROM tests
),
described AS (
    SELECT r.*, c.sheet, c.letter, c.header,
        CASE WHEN r.rule IN ('constant', 'source') THEN 'source.toml' ELSE c.file END AS file,
        CASE WHEN r.origin = 'corrected' THEN r.text END AS corrected_to
    FROM {schema}.rules r LEFT JOIN {schema}.raw_columns c USING (source_id, table_no, position)
),
applied AS (
    SELECT l.lineage_id, r.*
    FROM (SELECT source_id, lineage_id, unnest(rule_ids) AS rule_id FROM {schema}.lineages) l
    JOIN described r USING (source_id, rule_id)
),
traced AS (
    SELECT v.record_id, v.row, v.value, v.reference, v.doi, v.locator, r.*,
        CASE WHEN r.letter IS NOT NULL THEN coalesce(w.place, r.letter || w.row) END AS cell,
        coalesce(w.cells[r.position + 1], r.text) AS written
    FROM cells v
    JOIN applied r USING (source_id, lineage_id, column_name)
    LEFT JOIN {schema}.joined_rows j ON j.record_id = v.record_id AND j.table_no = r.table_no
    LEFT JOIN {schema}.raw_rows w
        ON w.source_id = v.source_id AND w.table_no = r.table_no AND w.row = coalesce(j.row, v.row)
)
SELECT
    record_id, source_id, column_name, value, origin, rule, detail, inputs, assumed, qualifier,
    reference, doi, locator, file, sheet, cell, header, written, corrected_to
FROM traced
