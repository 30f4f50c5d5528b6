"""What the rest of gdlib shares: validation, formatting, files, and running users' code."""
