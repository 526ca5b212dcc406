-- The tables that each server keeps. See docs/fleet.md.
--
-- A process is (started_ns, pid). Keys and partitions depend on the recording alone, so a row that
-- is sent again replaces itself. Read with FINAL. Unknown text is empty, and an unknown number NULL.

CREATE DATABASE IF NOT EXISTS jitledger;

-- One row for each process, with the figures of `jitledger report --json`.
CREATE TABLE IF NOT EXISTS jitledger.processes_local
(
    started_ns UInt64,  -- when recording began, in nanoseconds since 1970
    pid UInt32,
    version UInt64,     -- grows with the recording
    started DateTime,
    seen DateTime,      -- the time of its latest record
    ended UInt8,        -- 1 after an orderly exit or a detach
    host String,
    service String,
    release String,
    labels Nested(name String, value String),
    program String,     -- the entry assembly
    runtime String,
    compilations UInt64,
    dynamic UInt64,
    stubs UInt64,
    failed UInt64,
    lost UInt64,
    jit_ns UInt64,
    blocking_ns UInt64,
    code_bytes UInt64,
    live_code_bytes UInt64,
    findings Nested(
        kind String,
        site String,
        line String,
        generator String,
        compilations UInt64,
        jit_ns UInt64,
        live_methods UInt64,
        live_assemblies UInt64,
        live_code_bytes UInt64,
        pattern String)
)
ENGINE = ReplacingMergeTree(version)
PARTITION BY toYYYYMM(started)
ORDER BY (started_ns, pid);

-- One row for each compilation, with the words of `jitledger methods --json`.
CREATE TABLE IF NOT EXISTS jitledger.compilations_local
(
    started_ns UInt64,
    pid UInt32,
    id UInt64,          -- in its process
    version UInt8,      -- 0 while it is unfinished
    time DateTime,      -- of its start; that of the attach if it was compiled earlier
    generated UInt8,    -- a dynamic method, or one of an assembly that is emitted or from bytes
    host String,
    service String,
    release String,
    labels Nested(name String, value String),
    kind String,
    status String,
    origin String,
    tier String,
    name String,
    signature String,
    module String,
    jit_ns Nullable(UInt64),
    code_bytes Nullable(UInt32),
    il_bytes Nullable(UInt32),
    body String,
    shape String,
    site String,        -- OrderFilter.Matches
    line String,        -- Leak.cs:22
    generator String,
    pattern String      -- only with --with-strings
)
ENGINE = ReplacingMergeTree(version)
PARTITION BY (toMonday(time), generated)
ORDER BY (generated, started_ns, pid, id);

-- One row for each compilation whose code was freed, alone or with its assembly.
CREATE TABLE IF NOT EXISTS jitledger.frees_local
(
    started_ns UInt64,
    pid UInt32,
    id UInt64,
    time DateTime
)
ENGINE = ReplacingMergeTree
PARTITION BY toMonday(time)
ORDER BY (started_ns, pid, id);

-- Takes what `jitledger export` writes, and keeps nothing: the views below sort it by `type`.
CREATE TABLE IF NOT EXISTS jitledger.input_local
(
    type String, started_ns UInt64, pid UInt32, id UInt64, version UInt64,
    time_ns UInt64,     -- from started_ns
    host String, service String, release String, labels Nested(name String, value String),
    jit_ns Nullable(UInt64), code_bytes Nullable(UInt64),

    ended UInt8, program String, runtime String, compilations UInt64, dynamic UInt64, stubs UInt64,
    failed UInt64, lost UInt64, blocking_ns UInt64, live_code_bytes UInt64,
    findings Nested(
        kind String, site String, line String, generator String, compilations UInt64, jit_ns UInt64,
        live_methods UInt64, live_assemblies UInt64, live_code_bytes UInt64, pattern String),

    generated UInt8, kind String, status String, origin String, tier String, name String,
    signature String, module String, il_bytes Nullable(UInt32), body String, shape String,
    site String, line String, generator String, pattern String
)
ENGINE = Null;

CREATE MATERIALIZED VIEW IF NOT EXISTS jitledger.to_processes TO jitledger.processes_local AS
SELECT
    started_ns, pid, version,
    toDateTime(intDiv(started_ns, 1000000000)) AS started,
    toDateTime(intDiv(started_ns + time_ns, 1000000000)) AS seen,
    ended, host, service, release, `labels.name`, `labels.value`, program, runtime,
    compilations, dynamic, stubs, failed, lost, assumeNotNull(jit_ns) AS jit_ns, blocking_ns,
    assumeNotNull(code_bytes) AS code_bytes, live_code_bytes,
    `findings.kind`, `findings.site`, `findings.line`, `findings.generator`,
    `findings.compilations`, `findings.jit_ns`, `findings.live_methods`,
    `findings.live_assemblies`, `findings.live_code_bytes`, `findings.pattern`
FROM jitledger.input_local
WHERE type = 'process';

CREATE MATERIALIZED VIEW IF NOT EXISTS jitledger.to_compilations TO jitledger.compilations_local AS
SELECT
    started_ns, pid, id, toUInt8(version) AS version,
    toDateTime(intDiv(started_ns + time_ns, 1000000000)) AS time,
    generated, host, service, release, `labels.name`, `labels.value`,
    kind, status, origin, tier, name, signature, module,
    jit_ns, toUInt32(code_bytes) AS code_bytes, il_bytes,
    body, shape, site, line, generator, pattern
FROM jitledger.input_local
WHERE type = 'compilation';

CREATE MATERIALIZED VIEW IF NOT EXISTS jitledger.to_frees TO jitledger.frees_local AS
SELECT started_ns, pid, id, toDateTime(intDiv(started_ns + time_ns, 1000000000)) AS time
FROM jitledger.input_local
WHERE type = 'free';
