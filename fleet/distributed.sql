-- The tables that span the cluster named `jitledger`. Run it on each server, after local.sql.

-- All the rows of a process go to one shard, whoever sends them, so that they meet their copies.
CREATE TABLE IF NOT EXISTS jitledger.input AS jitledger.input_local
ENGINE = Distributed(jitledger, jitledger, input_local, intHash64(started_ns + pid));

CREATE TABLE IF NOT EXISTS jitledger.processes AS jitledger.processes_local
ENGINE = Distributed(jitledger, jitledger, processes_local);

CREATE TABLE IF NOT EXISTS jitledger.compilations AS jitledger.compilations_local
ENGINE = Distributed(jitledger, jitledger, compilations_local);

CREATE TABLE IF NOT EXISTS jitledger.frees AS jitledger.frees_local
ENGINE = Distributed(jitledger, jitledger, frees_local);
