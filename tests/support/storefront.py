"""The test service, tests/projects/Storefront: its marked lines, its routes, and recordings of it.

    with storefront.running(runtime, env) as shop:
        shop.drive(storefront.routes("advised", ["dapper", "efcore"]), requests=200)

To make a recording and keep it: `record_from_launch` or `record_after_attach`, with a `path`.
"""

import contextlib
import functools
import itertools
import re
import time
from dataclasses import dataclass

from support import cli, dotnet, oracle, service
from support.process import wait_until

SOURCES = dotnet.PROJECTS / "Storefront"


@dataclass(frozen=True)
class Library:
    """Two routes, in which `{n}` stands for a number that is new in each request."""

    advised: str
    misuse: str
    generator: str  # what a report calls the library
    hot: str  # a method that the misuse runs and that is not inlined, as the perf map names it


LIBRARIES = {
    "automapper": Library(
        "/orders/{n}", "/orders/{n}/invoice", "AutoMapper", "MapperConfiguration::.ctor("
    ),
    "castle": Library("/checkout/{n}/post", "/checkout/{n}/express", "Castle", "Courier::Quote("),
    "csvhelper": Library(
        "/checkout/{n}/confirm",
        "/office/scan?row=TEA-001,{n},450",
        "CsvHelper",
        "CsvReader::.ctor(",
    ),
    "dapper": Library(
        "/office/stock/{n}", "/office/stock/below/{n}", "Dapper", "StockRepository::Below("
    ),
    # Dynamic LINQ only parses the filter. What compiles it is the provider behind AsQueryable.
    "dynamic-linq": Library(
        "/products/collections/gifts",
        "/products/over/{n}",
        "System.Linq.Queryable",
        "Catalog::Matching(",
    ),
    "efcore": Library(
        "/products/under/{n}", "/products/search?field=Cents&min={n}", "EF Core", "<AtLeastAsync>"
    ),
    "fluentvalidation": Library(
        "/orders/{n}/check-customer",
        "/orders/{n}/check",
        "FluentValidation",
        "OrderValidator::.ctor(",
    ),
    "handlebars": Library(
        "/orders/{n}/receipt", "/orders/{n}/reminder", "Handlebars", "Mailer::Reminder("
    ),
    "mapster": Library(
        "/products/{n}/card", "/products/{n}/label", "Mapster", "TypeAdapterConfig::.ctor("
    ),
    "newtonsoft": Library(
        "/partners/orders/{n}",
        "/partners/products/{n}",
        "Newtonsoft.Json",
        "DefaultContractResolver::CreateContract(",
    ),
    "regex": Library(
        "/codes/sku/TEA-{n}",
        "/codes/coupon/SAVE{n}",
        "Regex",
        "Regex::.ctor(",
    ),
    "roslyn": Library(
        "/checkout/{n}/tax",
        "/checkout/{n}/discount",
        "Microsoft.CodeAnalysis.Scripting",
        "<DiscountAsync>",
    ),
    "system-text-json": Library(
        "/office/orders/{n}", "/office/close/{n}", "System.Text.Json", "BackOffice::CloseDay("
    ),
    "xml": Library(
        "/partners/feed/{n}", "/partners/offers/{n}", "XmlSerializer", "PartnerFeed::Offer("
    ),
}

# This route generates code only if it has not been requested for a second.
_RARE_ROUTE = LIBRARIES["system-text-json"].misuse
_RARE_SECONDS = 1.1
_BURSTS = 5

# A method moves up a tier after 30 calls.
_CALLS_PER_TIER = 32
_MOST_WARMING_ROUNDS = 8


def build():
    """The service's dll. One build runs on every runtime."""
    return dotnet.build_project("Storefront") / "Storefront.dll"


@functools.cache
def marked(use):
    """{library: (file name, line)} of the lines that end with `// USE: library`."""
    marks = [
        (match[1], (path.name, number))
        for path in sorted(SOURCES.rglob("*.cs"))
        for number, line in enumerate(path.read_text(encoding="utf-8").split("\n"), 1)
        if (match := re.search(rf"// {use}: (\S+)$", line))
    ]
    assert sorted(name for name, _ in marks) == sorted(LIBRARIES)
    return dict(marks)


def routes(use=None, libraries=LIBRARIES):
    """The libraries' routes for one use, "advised" or "misuse", or for both."""
    uses = [use] if use else ["advised", "misuse"]
    return [getattr(LIBRARIES[name], each) for name in libraries for each in uses]


def tour():
    """The value of STOREFRONT_TOUR that gets one answer from each library."""
    return " ".join(route.format(n=1) for route in routes("advised"))


class Storefront(service.Service):
    def __init__(self, started):
        super().__init__(started.process, started.port, started.tmpdir)
        self._numbers = itertools.count(1)

    def drive(self, routes, requests=1):
        """Requests the routes in turn, `requests` times each. Each answer must be 200."""
        for number in itertools.islice(self._numbers, requests):
            for route in routes:
                self.get(route.format(n=number))

    def provoke(self, routes, requests=60):
        """Like `drive`, but paced so that each misuse generates enough code for a finding."""
        usual = [route for route in routes if route != _RARE_ROUTE]
        rare = [route for route in routes if route == _RARE_ROUTE]
        for _ in range(_BURSTS):
            due = time.monotonic() + _RARE_SECONDS * len(rare)
            for left in range(-(-requests // _BURSTS), 0, -1):
                self.drive(usual)
                time.sleep(max(0, due - time.monotonic()) / left)
            self.drive(rare)


@contextlib.contextmanager
def running(runtime, env=None, prefix=()):
    """Yields a Storefront that listens and has served nothing. See `service.running`."""
    with service.running(runtime, env, prefix, program=build()) as started:
        yield Storefront(started)


@contextlib.contextmanager
def running_warm(runtime, env=None, prefix=(), libraries=LIBRARIES):
    """Like `running`, once the libraries' routes run at tier 1, as after days in production."""
    perf_map = oracle.Oracle()
    with running(runtime, perf_map.env | (env or {}), prefix) as shop:
        path = perf_map.folder / f"perf-{perf_map.pid}.map"
        shop.drive(routes(libraries=libraries))
        _wait_for_idle_jit(path)
        for _ in range(_MOST_WARMING_ROUNDS):
            shop.drive(routes(libraries=libraries), _CALLS_PER_TIER)
            _wait_for_idle_jit(path)
            if not (cold := _below_tier1(path, libraries)):
                break
        assert cold == [], f"these did not reach tier 1: {cold}"
        yield shop


def _wait_for_idle_jit(perf_map):
    """The runtime puts off tiering while new methods keep coming, as they do from the misuses."""

    def is_idle():
        size = perf_map.stat().st_size
        time.sleep(0.3)
        return perf_map.stat().st_size == size

    wait_until(is_idle, "the JIT to go idle")


def _below_tier1(perf_map, libraries):
    # Not Oracle.entries, which rejects the garbled lines that .NET 10 writes for Roslyn's scripts.
    lines = perf_map.read_text(errors="replace").split("\n")
    optimised = "\n".join(line for line in lines if line.endswith("[OptimizedTier1]"))
    return [name for name in libraries if LIBRARIES[name].hot not in optimised]


def record_from_launch(runtime, env=None, libraries=LIBRARIES, path=None, warm=True, option="--gc"):
    """Provokes the libraries' routes under `run`, and returns the recording.

    With `warm`, it holds stacks from every tier. Without, it takes a third of the time.
    """
    path = path or cli.scratch() / "recording"
    prefix = [cli.JITLEDGER, "run", option, "-o", path, "--"]
    start = functools.partial(running_warm, libraries=libraries) if warm else running
    with start(runtime, env, prefix) as shop:
        shop.provoke(routes(libraries=libraries))
        return cli.Recording(path, shop.quit())


def record_after_attach(runtime, env=None, libraries=LIBRARIES, path=None, option="--gc"):
    """Warms the libraries' routes, provokes them under `attach`, and returns the recording."""
    with running_warm(runtime, env, libraries=libraries) as shop:
        with service.attached(shop.pid, option, path=path) as attachment:
            shop.provoke(routes(libraries=libraries))
            attachment.interrupt()
        shop.quit()
    return attachment
