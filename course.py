"""Run the course from a clone, with nothing installed but Python and pip.

    python course.py start    open the lessons in JupyterLab
    python course.py test     run the tests; further arguments go to pytest

Any other gdlib command works too. Everything is installed in .venv, beside this file.
"""

import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

MINIMUM_PYTHON = (3, 15)
ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
SITE_PACKAGES_PATTERNS = ["lib/*/site-packages", "Lib/site-packages"]
EXTRA_BY_COMMAND = {
    "test": "[test]",
    "site": "[site]",
    "handout": "[site]",
    "build": "[grading]",
    "assignments": "[grading]",
}


def is_venv_current() -> bool:
    """Return whether .venv has an interpreter that runs, of the same minor version as this one."""
    script = "import sys; print(sys.version_info[:2])"
    try:
        version = subprocess.check_output([PYTHON, "-I", "-c", script], stderr=subprocess.DEVNULL)
    except (OSError, subprocess.CalledProcessError):
        return False
    if version.decode().strip() != str(sys.version_info[:2]):
        return False
    # The interpreter may be a link to a `python3` that has since been upgraded.
    created_by = "version = {}.{}.".format(*sys.version_info)
    return created_by in (VENV / "pyvenv.cfg").read_text(encoding="utf-8")


def has_editable_install() -> bool:
    """Return whether .venv links to this clone. `pip install .` replaces the link with a copy."""
    return any(
        any(VENV.glob(f"{pattern}/__editable__.gradient_descent*"))
        for pattern in SITE_PACKAGES_PATTERNS
    )


def install_course(extra: str) -> None:
    """Install into .venv only if something changed, so later starts are quick and work offline."""
    if not is_venv_current():
        # The user's pip fills it: Debian's Python comes without ensurepip.
        venv.create(VENV, clear=True, symlinks=os.name != "nt")
    fingerprint = f"{ROOT}\n".encode() + (ROOT / "pyproject.toml").read_bytes()
    marker_file = VENV / f"installed{extra}"
    if has_editable_install() and marker_file.exists() and marker_file.read_bytes() == fingerprint:
        return
    print(f"Installing into {VENV}. The first time takes a few minutes.", flush=True)
    pip = [sys.executable, "-m", "pip", "--python", str(PYTHON), "install", "--quiet"]
    if subprocess.call([*pip, "pip", "--editable", f".{extra}"], cwd=ROOT):
        sys.exit("The install failed; pip says why above. It needs the network.")
    marker_file.write_bytes(fingerprint)


def main(arguments: "list[str]") -> int:
    """Run pytest or a gdlib command inside .venv, and return its exit status."""
    if sys.version_info < MINIMUM_PYTHON:
        required = "{}.{}".format(*MINIMUM_PYTHON)
        actual = sys.version.split()[0]
        sys.exit(f"The course needs Python {required} or newer, and this is {actual}.")
    if not arguments or arguments[0] in ("-h", "--help"):
        print(__doc__)
        return 0
    install_course(EXTRA_BY_COMMAND.get(arguments[0], ""))
    if arguments[0] == "test":
        child = subprocess.Popen([PYTHON, "-m", "pytest", "-n", "2", *arguments[1:]], cwd=ROOT)
    else:
        child = subprocess.Popen([PYTHON, "-m", "gdlib", *arguments])
    # Ctrl-C reaches the child too, and JupyterLab asks before it stops.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: child.terminate())
    return child.wait()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
