-- The sites that leak in processes seen in the last 24 hours, the most widespread first.
SELECT
    service,
    findings.site AS site,
    findings.line AS line,
    any(findings.generator) AS generator,
    uniqExact(host) AS hosts,
    count() AS processes,
    sum(findings.live_methods) AS live_methods,
    sum(findings.live_assemblies) AS live_assemblies,
    sum(findings.live_code_bytes) AS leaked_code_bytes,
    argMax(host, findings.live_code_bytes) AS worst_host
FROM jitledger.processes FINAL
ARRAY JOIN findings
WHERE findings.kind = 'leak' AND seen >= now() - 86400
GROUP BY service, site, line
ORDER BY hosts DESC, leaked_code_bytes DESC, service, site, line
LIMIT 100
