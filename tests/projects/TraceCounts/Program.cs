// Prints what TraceEvent counts in a .nettrace file.
using System;
using System.Text.Json;
using Microsoft.Diagnostics.Tracing;

long started = 0, compiled = 0, dynamic = 0, freed = 0, bytes = 0, collections = 0;
using var source = new EventPipeEventSource(args[0]);
source.Clr.MethodJittingStarted += _ => started++;
source.Clr.MethodLoadVerbose += method =>
{
    if (!method.IsJitted || method.IsJitHelper) return;
    compiled++;
    bytes += method.MethodSize;
    if (method.IsDynamic) dynamic++;
};
source.Clr.MethodUnloadVerbose += method => freed += method.IsDynamic ? 1 : 0;
source.Clr.GCStart += _ => collections++;
source.Process();
Console.WriteLine(JsonSerializer.Serialize(new { started, compiled, dynamic, freed, bytes, collections, lost = source.EventsLost }));
