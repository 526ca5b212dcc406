"""Talks to tests/programs/Steps.cs."""

from support.process import read_line


def script(*steps):
    """The input for these steps, each a tuple of words."""
    return "".join("\t".join(map(str, step)) + "\n" for step in steps)


def take(recording, *step):
    """Has a running program take one step, or with none waits until it has started."""
    if step:
        recording.process.stdin.write(script(step))
        recording.process.stdin.flush()
    return int(read_line(recording.process.stdout))


def last_count(stdout):
    """JitInfo's count of compilations at the program's last answer."""
    return int(stdout.split()[-1])


def numbers(rows):
    """The numbers of the step_N methods among the rows, in order."""
    names = [row["name"] for row in rows if row["status"] == "ok"]
    return sorted(int(name.removeprefix("step_")) for name in names if name.startswith("step_"))
