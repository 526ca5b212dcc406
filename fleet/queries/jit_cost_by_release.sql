-- What the JIT cost each release, in all and for each process. A service's newest comes first.
SELECT
    service,
    release,
    min(started) AS first_started,
    uniqExact(host) AS hosts,
    count() AS processes,
    sum(compilations) AS all_compilations,
    round(sum(jit_ns) / 1e6, 1) AS all_jit_ms,
    round(avg(jit_ns) / 1e6, 1) AS jit_ms_each,
    round(avg(blocking_ns) / 1e6, 1) AS blocking_ms_each,
    round(avg(dynamic)) AS dynamic_each,
    round(avg(live_code_bytes)) AS live_code_bytes_each
FROM jitledger.processes FINAL
GROUP BY service, release
ORDER BY service, first_started DESC, release
