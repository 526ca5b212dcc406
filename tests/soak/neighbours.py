"""What goes on around a service in production: plug-ins unload, and another tool traces it."""

import contextlib
import threading
from concurrent.futures import ThreadPoolExecutor

from support import dotnet, tracing

PAUSE = 0.5
_QUIT = 'app.MapGet("/quit",'
_PLUGIN = """
app.MapGet("/plugin", () =>
{
    [MethodImpl(NoInlining)] static WeakReference Run()
    {
        var context = new System.Runtime.Loader.AssemblyLoadContext("plugin", isCollectible: true);
        context.LoadFromAssemblyPath(typeof(Shop).Assembly.Location).GetType("Plugin").GetMethod("Run").Invoke(null, null);
        context.Unload();
        return new WeakReference(context, trackResurrection: true);
    }
    var context = Run();
    for (int more = 3; more > 0; more -= context.IsAlive ? 0 : 1) { GC.Collect(); GC.WaitForPendingFinalizers(); }
    return 42;
});
"""  # noqa: E501


def program():
    """Service.cs, where /plugin loads a plug-in, calls it, and answers when it has unloaded."""
    plugin = "static class Plugin { public static int Run() => 1; }\nrecord Receipt"
    return dotnet.build_variant("Service", (_QUIT, _PLUGIN + _QUIT), ("record Receipt", plugin))


class Neighbours:
    """For `with`. They meet jitledger at any moment, but take turns with each other: an unload
    during a rundown crashes the runtime even where no profiler is loaded."""

    def __init__(self, target, traffic):
        self._traffic = traffic
        self._turn = threading.Lock()
        self._stop = threading.Event()
        self._stack = contextlib.ExitStack()
        self._unloading = None
        self.tracer = tracing.Tracer(target.tmpdir, 4 * PAUSE, lambda: self._turn)

    def _unload(self):
        while not self._stop.wait(PAUSE):
            with self._turn:
                self._traffic.request(["/plugin"], threads=1)

    def __enter__(self):
        self._stack.enter_context(self.tracer)
        self._unloading = self._stack.enter_context(ThreadPoolExecutor(1)).submit(self._unload)
        return self

    def __exit__(self, *exception):
        self._stop.set()
        self._stack.__exit__(*exception)
        self._unloading.result()
