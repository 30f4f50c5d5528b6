"""Locate a Chromium-based browser. This module needs none of the optional packages."""

import os
import shutil

EXECUTABLE_NAMES = ("chromium", "chromium-browser", "google-chrome", "microsoft-edge")


def find_chromium() -> str | None:
    """Return the `CHROMIUM` environment variable, else the first browser on `PATH`, else None."""
    if configured_path := os.environ.get("CHROMIUM"):
        return configured_path
    for name in EXECUTABLE_NAMES:
        if path := shutil.which(name):
            return path
    return None
