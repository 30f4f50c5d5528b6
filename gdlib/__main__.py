"""Run the `gdlib` command as `python -m gdlib`."""

from .commands.cli import main

main()
