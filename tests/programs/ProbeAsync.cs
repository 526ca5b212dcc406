// Async methods and their look-alikes. Each that waits takes 20 ms or more. See ProbeStage.cs.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;

static class Acts
{
    static async Task<string> Outcome(Func<Task> call)
    {
        try { await call(); return "ok"; }
        catch (Exception e) { return e.GetType().Name; }
    }

    static async Task<string> Each(int i)
    {
        var finished = new TaskCompletionSource();
        Labelled.Void(finished);
        var parts = new Task<string>[]
        {
            Outcome(() => Followed.Plain()),
            Followed.Result(i, "text"),
            Followed.Value(i).AsTask(),
            Outcome(() => Followed.BareValue().AsTask()),
            Followed.Pooled(i).AsTask(),
            Followed.Generic($"g{i}"),
            Outcome(() => Followed.Generic(i)),
            new Followed.Box<string>().Instance("b"),
            Followed.Twice(),
            Followed.Lambda(),
            Followed.AtOnce(i),
            Outcome(() => Followed.FaultsAtOnce()),
            Outcome(() => Followed.FaultsLater(i)),
            Outcome(() => Followed.Cancelled()),
            Followed.Catches(),
            Outcome(() => finished.Task),
            Outcome(() => Labelled.Forwards()),
            Outcome(async () => { await foreach (int _ in Labelled.Stream()) { } }),
        };
        return string.Join(",", await Task.WhenAll(parts)) + Labelled.Sequence().Sum();
    }

    public static string Round(int count) =>
        string.Join(" ", Task.WhenAll(Enumerable.Range(0, count).Select(Each)).Result);

    // All are suspended at once.
    public static int InFlight(int count)
    {
        var gate = new TaskCompletionSource();
        var tasks = Enumerable.Range(0, count).Select(_ => Crowd.Gated(gate.Task)).ToArray();
        GC.Collect();
        Clock.Wait().Wait();
        gate.SetResult();
        return Task.WhenAll(tasks).Result.Sum();
    }

    // A task may complete on another thread before its first run has returned.
    public static long Racing(int count) => Stage.OnThreads(3, () =>
        Task.WhenAll(Enumerable.Range(0, count).Select(_ => Crowd.Yields())).Result.Sum());

    static readonly TaskCompletionSource held = new();
    static Task<int> begun;
    public static bool Begin() => (begun = Crowd.Gated(held.Task)).IsCompleted;
    public static int End() { held.SetResult(); return begun.Result; }

    // Prints the nanoseconds from before the call until its continuation began.
    public static long Continued()
    {
        var gate = new TaskCompletionSource();
        var watch = Stopwatch.StartNew();
        var after = Crowd.Gated(gate.Task).ContinueWith(_ =>
        {
            long nanoseconds = (watch.Elapsed.Ticks + 1) * 100;
            Thread.Sleep(20);
            return nanoseconds;
        }, TaskContinuationOptions.ExecuteSynchronously);
        gate.SetResult();
        return after.Result;
    }
}

static class Clock
{
    // Timers go by a coarse clock, and can be early by the fine one.
    public static async Task Wait()
    {
        for (var watch = Stopwatch.StartNew(); watch.ElapsedMilliseconds < 20;) await Task.Delay(10);
    }
}

static class Crowd
{
    public static async Task<int> Gated(Task gate) { await gate; return 1; }
    public static async Task<int> Yields() { await Task.Yield(); return 1; }
}

static class Followed
{
    public static async Task Plain() => await Clock.Wait();
    public static async Task<string> Result(int number, string text) { await Clock.Wait(); return text + number; }
    public static async ValueTask<string> Value(int x) { await Clock.Wait(); return $"v{x}"; }
    public static async ValueTask BareValue() => await Clock.Wait();
    [AsyncMethodBuilder(typeof(PoolingAsyncValueTaskMethodBuilder<>))]
    public static async ValueTask<string> Pooled(int x) { await Clock.Wait(); return $"p{x}"; }
    public static async Task<T> Generic<T>(T value) { await Clock.Wait(); return value; }
    public static async Task<string> Twice() { await Clock.Wait(); await Clock.Wait(); return "twice"; }
    public static async Task<string> AtOnce(int x) { await Task.CompletedTask; return $"a{x}"; }
    public static async Task FaultsAtOnce() { await Task.CompletedTask; throw new FormatException(); }
    public static async Task Cancelled() { await Clock.Wait(); throw new OperationCanceledException(); }

    public static async Task<string> Lambda()
    {
        Func<Task<string>> inner = async () => { await Clock.Wait(); return "inner"; };
        return await inner();
    }

    public static async Task FaultsLater(int x)
    {
        await Clock.Wait();
        if (x % 2 == 0) throw new TimeoutException();
    }

    public static async Task<string> Catches()
    {
        try { await Task.FromException(new FormatException()); return "missed"; }
        catch (FormatException) { await Clock.Wait(); return "caught"; }
        finally { await Task.Yield(); }
    }

    public class Box<T>
    {
        public async Task<T> Instance(T value) { await Clock.Wait(); return value; }
    }
}

static class Labelled
{
    public static async void Void(TaskCompletionSource finished) { await Clock.Wait(); finished.SetResult(); }
    public static Task Forwards() => Clock.Wait();
    public static async IAsyncEnumerable<int> Stream() { await Clock.Wait(); yield return 1; }
    public static IEnumerable<int> Sequence() { yield return 1; yield return 2; }
}
