-- Generated code that no host had compiled before today, by the site that first made it.
-- Group by `shape` instead of `body` to overlook code that differs only in its constants and strings.
SELECT
    first_service AS service,
    first_site AS site,
    first_line AS line,
    count() AS new_bodies,
    sum(copies) AS compilations,
    min(first_time) AS first_seen,
    argMin(first_host, first_time) AS example_host,
    argMin(first_name, first_time) AS example_name
FROM
(
    SELECT
        min(time) AS first_time,
        argMin(service, time) AS first_service,
        argMin(site, time) AS first_site,
        argMin(line, time) AS first_line,
        argMin(host, time) AS first_host,
        argMin(name, time) AS first_name,
        count() AS copies
    FROM jitledger.compilations FINAL
    WHERE generated = 1 AND body != '' AND status != 'unfinished'
    GROUP BY body
    HAVING toDate(first_time) = today()
)
GROUP BY service, site, line
ORDER BY first_seen DESC, service, site, line
LIMIT 100
