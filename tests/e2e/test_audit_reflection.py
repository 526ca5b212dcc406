"""Reflection's invokers come and go between runs, and must not upset a baseline."""

import json

from support import cli, dotnet

SOURCE = """
static class Reflective
{
    public static string Harmless(string path) => path;

    static void Main(string[] args)
    {
        var owner = args[0] == "Harmless" ? typeof(Reflective) : typeof(System.IO.File);
        var method = owner.GetMethod(args[0], new[] { typeof(string) });
        for (int i = 0; i < int.Parse(args[1]); i++)
            method.Invoke(null, new object[] { "/dev/null" });
    }
}
"""


def test_only_a_flagged_invoker_is_news(runtime, tmp_path):
    program = dotnet.build_source("Reflective", SOURCE)
    baseline = tmp_path / "baseline"
    once = cli.record(runtime, program, ["Harmless", 1])
    assert once.methods("--name", "InvokeStub_*") == []
    cli.jitledger("audit", once.path, "--learn", "-o", baseline)

    def rules(method, expect):
        often = cli.record(runtime, program, [method, 200])
        assert often.methods("--name", "InvokeStub_*")
        result = cli.jitledger("audit", often.path, "--baseline", baseline, "--json", expect=expect)
        return {violation["rule"] for violation in json.loads(result.stdout)["violations"]}

    assert rules("Harmless", 0) == set()
    assert "file-access" in rules("ReadAllText", 1)
