"""Each feature through each interface, on a small input and on one ten times as large."""
