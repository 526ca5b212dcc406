"""Seeded programs of leaks, churn, caches and bounded caches, whose right verdicts are known."""

import random
import time
from dataclasses import dataclass

from support import cli, dotnet, service
from support.cases import case_of

SITES = 20
SECONDS = 8
RIGHT = {"leak": "leak", "churn": "churn", "bounded": "churn", "cache": None}

_PROGRAM = """using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq.Expressions;
using System.Threading;

static class Generated
{
    static readonly Random Random = new(SEED);

    // The variety is 0 for one body, 1 for one shape, and 2 for a new shape each time.
    static Expression<Func<int, int>> Tree(int key, int size, int variety)
    {
        var x = Expression.Parameter(typeof(int));
        Expression body = Expression.Constant(variety == 0 ? 1000 : 1000 + key);
        for (var i = 0; i < size; i++)
            body = variety == 2 && (key >> i % 16 & 1) == 1
                ? Expression.Multiply(body, x) : Expression.Add(body, x);
        return Expression.Lambda<Func<int, int>>(body, x);
    }
SITES
    static void Main()
    {
        var sites = new (Action<int> Step, double Rate, double Start)[] { TABLE };
        var done = new int[sites.Length];
        Console.WriteLine("ready");
        var clock = Stopwatch.StartNew();
        for (; clock.Elapsed.TotalSeconds < LIFETIME; Thread.Sleep(2))
            for (var i = 0; i < sites.Length; i++)
                if (done[i] < (clock.Elapsed.TotalSeconds - sites[i].Start) * sites[i].Rate)
                    sites[i].Step(done[i]++);
    }
}
"""
_STEPS = {
    "leak": "Kept{n}[call] = Tree(call, {size}, {variety}).Compile();",
    "churn": "Tree(call, {size}, {variety}).Compile()(call);",
    "bounded": "Kept{n}[call % {room}] = Tree(call, {size}, {variety}).Compile();",
    "cache": "var key = Random.Next({room}); if (!Kept{n}.ContainsKey(key))"
    " Kept{n}[key] = Tree(key, {size}, {variety}).Compile();",
}


@dataclass(frozen=True)
class Site:
    kind: str
    rate: int  # calls a second
    start: float
    size: int
    variety: int
    room: int  # of a cache


def _choose(chance):
    """Each site is called 60 times or more, and a cache two to ten times for each of its places."""
    kind = chance.choice(list(RIGHT))
    start = chance.uniform(0, SECONDS / 2)
    rate = round(15 * 10 ** chance.uniform(0.05, 1))
    # What differs each time matters only in thousands, and a cache of copies is itself a fault.
    variety = chance.choice([1, 2] if kind == "cache" else [0, 1])
    room = round(rate * (SECONDS - start) / chance.uniform(2, 10))
    return Site(kind, rate, start, chance.randint(12, 60), variety, room)


def _source(seed, sites, lifetime):
    methods = "".join(
        f"    static readonly Dictionary<int, object> Kept{n} = new();\n"
        f"    static void Site{n}(int call) {{ {_STEPS[site.kind].format(n=n, **vars(site))} }}\n"
        for n, site in enumerate(sites)
    )
    table = ", ".join(f"(Site{n}, {site.rate}, {site.start:.3f})" for n, site in enumerate(sites))
    source = _PROGRAM.replace("SEED", str(seed)).replace("LIFETIME", str(lifetime))
    return source.replace("SITES\n", methods).replace("TABLE", table)


def trial(runtime, seed, command, option):
    """Records one program with `run` or `attach`, and returns each (site, verdict or None).

    An attach comes when half of the time is over, and so all the sites have begun.
    """
    chance = random.Random(seed)
    sites = [_choose(chance) for _ in range(SITES)]
    program = dotnet.build_source(
        "Generated", _source(seed, sites, SECONDS if command == "run" else 120)
    )
    if command == "run":
        case = case_of(cli.record(runtime, program, options=[option]))
    else:
        with service.running_program(runtime, program) as process:
            time.sleep(SECONDS / 2)
            with service.attached(process.pid, option, "--duration", f"{SECONDS}s") as attachment:
                case = case_of(attachment.finish())
    found = {
        (f["site"] or {}).get("method"): f["kind"] for f in case.findings("leak", "churn", "growth")
    }
    verdicts = [(site, found.pop(f"Generated.Site{n}", None)) for n, site in enumerate(sites)]
    assert found == {}, "findings at no site"
    return verdicts


def wrong(verdicts):
    return [(site, verdict) for site, verdict in verdicts if verdict != RIGHT[site.kind]]


def false_leaks(verdicts):
    return [(site, verdict) for site, verdict in wrong(verdicts) if verdict == "leak"]
