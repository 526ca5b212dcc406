"""What the end-to-end tests share: runtimes, test programs and the jitledger command."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
DEPS = ROOT / ".deps"
