-- Generated code that only one host has compiled, by host and site. The rarest comes first.
SELECT
    only_host AS host,
    first_service AS service,
    first_site AS site,
    first_line AS line,
    count() AS bodies,
    sum(copies) AS compilations,
    min(first_time) AS first_seen,
    argMin(first_name, first_time) AS example_name,
    argMin(body, first_time) AS example_body
FROM
(
    SELECT
        body,
        min(host) AS only_host,
        min(time) AS first_time,
        argMin(service, time) AS first_service,
        argMin(site, time) AS first_site,
        argMin(line, time) AS first_line,
        argMin(name, time) AS first_name,
        count() AS copies
    FROM jitledger.compilations FINAL
    WHERE generated = 1 AND body != '' AND status != 'unfinished'
    GROUP BY body
    HAVING only_host = max(host)
)
GROUP BY host, service, site, line
ORDER BY bodies, first_seen DESC, host, site, line
LIMIT 100
