jitledger(1) "jitledger @VERSION@"

# NAME

jitledger - account for everything that the .NET JIT compiles

# SYNOPSIS

*jitledger* _COMMAND_ [_OPTIONS_]

# DESCRIPTION

jitledger records what the JIT compiles in a .NET 8 to 11 process, above all
the methods without metadata: dynamic methods, expression trees, compiled
regexes and IL stubs. It names the source line that made each, says whether that
line leaks or compiles the same code over and over, and what to do about it.

A recording is a folder. *run*, *attach* and *env* make one, and other commands
read it, even while it is being written.

# COMMANDS

@COMMANDS@

# OPTIONS

*-h*, *--help*
	List the commands. After a command, explain that command.

*-V*, *--version*
	Print the version.

# EXIT STATUS

*0*
	Done.

*1*
	A check failed, such as an audit or a budget.

*2*
	Bad usage, or other trouble.

*jitledger run* exits with the code of the program that it ran.

# ENVIRONMENT

*NO_COLOR*
	Turns colour off, unless it is empty.

*TMPDIR*
	Where recordings that are not to be kept are made.

# FILES

These paths start at the folder above the one that holds the program.

_lib/jitledger/libjitledger-agent.so_
	The agent, which the runtime loads into the recorded process.

_share/doc/jitledger/_
	The manual, in Markdown. Start with README.md.

_share/jitledger/fleet/_
	Tables and queries for ClickHouse.

# EXAMPLES

```
jitledger run --gc -- dotnet App.dll
jitledger attach 4121 --duration 30s --gc -o rec
jitledger report rec --html report.html
```
