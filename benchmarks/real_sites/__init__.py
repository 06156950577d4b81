"""Real software, built from its own packages, read by Lacewing and shown by Chromium."""
