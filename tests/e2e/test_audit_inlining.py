"""Calls that reach the audit through no compilation, or no raw IL, of their own."""

import json

from support import cli, dotnet

SOURCE = r"""
using System;
using System.IO;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.InteropServices;

static class Hidden
{
    static void Main()
    {
        var type = AssemblyBuilder.DefineDynamicAssembly(new("Emitted"), AssemblyBuilderAccess.Run)
            .DefineDynamicModule("Emitted").DefineType("Inner", TypeAttributes.Public);
        var inner = type.DefineMethod("Read", MethodAttributes.Public | MethodAttributes.Static,
            typeof(string), new[] { typeof(string) });
        inner.SetImplementationFlags(MethodImplAttributes.AggressiveInlining);
        var read = typeof(File).GetMethod("ReadAllText", new[] { typeof(string) });
        Forward(inner.GetILGenerator(), read);
        var outer = new DynamicMethod("Outer", typeof(string), new[] { typeof(string) });
        Forward(outer.GetILGenerator(), type.CreateType().GetMethod("Read"));
        outer.CreateDelegate<Func<string, string>>()("/dev/null");

        foreach (bool native in new[] { false, true })
        {
            var method = new DynamicMethod("Indirect", null, new[] { typeof(nint) }, true);
            var il = method.GetILGenerator();
            il.Emit(OpCodes.Ldarg_0);
            if (native) il.EmitCalli(OpCodes.Calli, CallingConvention.Cdecl, typeof(void), null);
            else il.EmitCalli(OpCodes.Calli, CallingConventions.Standard, typeof(void), null, null);
            il.Emit(OpCodes.Ret);
            method.CreateDelegate<Action<nint>>();
        }
    }

    static void Forward(ILGenerator il, MethodInfo callee)
    {
        il.Emit(OpCodes.Ldarg_0);
        il.Emit(OpCodes.Call, callee);
        il.Emit(OpCodes.Ret);
    }
}
"""


def test_an_inlined_emitted_method_and_a_native_calli_are_seen(runtime):
    recording = cli.record(runtime, dotnet.build_source("Hidden", SOURCE))
    rows = recording.methods()
    is_inlined = not cli.named(rows, "Inner.Read")
    assert is_inlined == (runtime.major >= 10), "only .NET 10 was seen to inline this"
    assert len({row["body"] for row in cli.named(rows, "Indirect")}) == 2

    audit = json.loads(cli.jitledger("audit", recording.path, "--json", expect=1).stdout)
    files = [found for found in audit["violations"] if found["rule"] == "file-access"]
    assert cli.only(files)["method"] == ("Outer" if is_inlined else "Inner.Read")
    assert "System.IO.File.ReadAllText" in files[0]["detail"]
