-- One row for each value of each test: the cell it came from, or the rule that made it.
WITH tests AS ({values}),
cells AS (
    SELECT * EXCLUDE (names, texts), unnest(names) AS column_name, unnest(texts) AS value FROM tests
),
applied AS (
    SELECT l.lineage_id, r.*
    FROM (SELECT source_id, lineage_id, unnest(rule_ids) AS rule_id FROM {schema}.lineages) l
    JOIN {schema}.rules r USING (source_id, rule_id)
)
SELECT
    v.record_id, v.source_id, v.column_name, v.value,
    r.origin, r.rule, r.detail, r.inputs, r.assumed, r.qualifier,
    v.reference, v.doi, v.locator,
    CASE WHEN r.rule IN ('constant', 'source') THEN 'source.toml' ELSE c.file END AS file,
    c.sheet,
    CASE WHEN c.letter IS NOT NULL THEN coalesce(w.place, c.letter || w.row) END AS cell,
    c.header,
    coalesce(w.cells[r.position + 1], r.text) AS written,
    CASE WHEN r.origin = 'corrected' THEN r.text END AS corrected_to
FROM cells v
JOIN applied r USING (source_id, lineage_id, column_name)
LEFT JOIN {schema}.raw_columns c
    ON c.source_id = v.source_id AND c.table_no = r.table_no AND c.position = r.position
LEFT JOIN {schema}.joined_rows j ON j.record_id = v.record_id AND j.table_no = r.table_no
LEFT JOIN {schema}.raw_rows w
    ON w.source_id = v.source_id AND w.table_no = r.table_no AND w.row = coalesce(j.row, v.row)
