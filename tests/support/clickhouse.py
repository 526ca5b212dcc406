"""ClickHouse servers of the tests' own, on loopback, and the engine in the npm package chdb."""

import contextlib
import json
import re
import shutil
import socket
import subprocess
import time
import urllib.error
import urllib.request
from pathlib import Path

from support import DEPS, ROOT, cli
from support.process import expect_exit, run, start, wait_until

FLEET = ROOT / "fleet"
TABLES = ("processes", "compilations", "frees")
INSERT = "INSERT INTO jitledger.input FORMAT JSONEachRow"

# It is about noon there, so "today" does not end during a test.
_ZONE = f"Etc/GMT{time.gmtime().tm_hour - 12:+d}"

_CONFIG = """<yandex>
  <logger><level>warning</level><log>{folder}/log</log></logger>
  <listen_host>127.0.0.1</listen_host>
  <http_port>{http_port}</http_port>
  <tcp_port>{tcp_port}</tcp_port>
  <path>{folder}/data/</path>
  <timezone>{zone}</timezone>
  <mark_cache_size>67108864</mark_cache_size>
  <users_config>config.xml</users_config>
  <profiles><default><background_pool_size>2</background_pool_size></default></profiles>
  <quotas><default/></quotas>
  <users><default>
    <password/><profile>default</profile><quota>default</quota>
    <networks><ip>127.0.0.1</ip></networks>
  </default></users>
  <remote_servers><jitledger>{shards}</jitledger></remote_servers>
</yandex>
"""
_SHARD = "<shard><replica><host>127.0.0.1</host><port>{}</port></replica></shard>"

_CHDB_SCRIPT = """
const session = new (require('chdb').Session)(process.argv[1]);
const statements = JSON.parse(require('fs').readFileSync(0, 'utf8'));
console.log(JSON.stringify(statements.map(sql => session.query(sql, 'JSONEachRow'))));
session.cleanup();
"""


def shipped(name):
    return (FLEET / "queries" / f"{name}.sql").read_text()


def _program(name):
    path = shutil.which(name) or shutil.which(name, path=DEPS / "clickhouse/usr/sbin")
    assert path, f"{name} is missing; `scripts/setup test` installs it"
    return path


def _free_ports(count):
    with contextlib.ExitStack() as stack:
        held = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in held]


class Server:
    def __init__(self, folder, http_port, tcp_port, shard_ports):
        self.url = f"http://127.0.0.1:{http_port}"
        self.tcp_port = tcp_port
        self.folder = Path(folder)
        self.folder.mkdir()
        self._running = contextlib.ExitStack()
        shards = "".join(map(_SHARD.format, shard_ports))
        (self.folder / "config.xml").write_text(
            _CONFIG.format(
                folder=folder, http_port=http_port, tcp_port=tcp_port, zone=_ZONE, shards=shards
            )
        )

    def start(self):
        command = [_program("clickhouse-server"), f"--config-file={self.folder}/config.xml"]
        with open(self.folder / "output", "w") as output:
            self._process = self._running.enter_context(
                start(command, cwd=self.folder, stdout=output, stderr=subprocess.STDOUT)
            )

    def kill(self):
        self._running.close()

    def answers(self):
        assert self._process.poll() is None, (self.folder / "output").read_text()
        with contextlib.suppress(OSError):
            return self.post("SELECT 1") == "1\n"

    def post(self, text):
        settings = "insert_distributed_sync=1&output_format_json_quote_64bit_integers=0"
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with opener.open(f"{self.url}/?{settings}", text.encode(), timeout=60) as answer:
                return answer.read().decode()
        except urllib.error.HTTPError as error:
            raise AssertionError(error.read().decode(errors="replace")) from None

    def query(self, sql):
        return cli.json_lines(self.post(f"{sql}\nFORMAT JSONEachRow"))

    def insert(self, rows):
        self.post(f"{INSERT}\n{rows}")

    def client(self, *options, input):
        address = ["--host", "127.0.0.1", "--port", self.tcp_port]
        command = [_program("clickhouse-client"), *address, *options]
        return expect_exit(run(command, input=input, cwd=self.folder)).stdout


@contextlib.contextmanager
def cluster(folder):
    """Yields two servers, each a shard, with the shipped schema."""
    ports = _free_ports(4)
    servers = [Server(folder / f"shard-{i}", ports[i], ports[2 + i], ports[2:]) for i in range(2)]
    schema = (FLEET / "local.sql").read_text() + (FLEET / "distributed.sql").read_text()
    try:
        for server in servers:
            server.start()
        for server in servers:
            wait_until(server.answers, "ClickHouse to start")
            server.client("--multiquery", input=schema)
        yield servers
    finally:
        for server in servers:
            server.kill()


def on_current_engine(batches, queries):
    """Inserts each batch into the schema for one server, and returns the rows of each query."""
    modules = DEPS / "chdb" / "node_modules"
    assert (modules / "chdb").exists(), "chdb is missing; `make test-full` installs it"
    schema = re.sub("--.*", "", (FLEET / "local.sql").read_text().replace("_local", ""))
    statements = [
        "SET output_format_json_quote_64bit_integers = 0",
        *filter(str.strip, schema.split(";")),
        *(f"{INSERT}\n{batch}" for batch in batches),
        *queries,
    ]
    command = ["node", "-e", _CHDB_SCRIPT, cli.scratch()]
    result = run(command, {"NODE_PATH": modules, "TZ": _ZONE}, json.dumps(statements))
    answers = json.loads(expect_exit(result).stdout)
    return [cli.json_lines(answer) for answer in answers[len(statements) - len(queries) :]]
