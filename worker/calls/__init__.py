"""Work that a request waits for: an RQ job whose reply comes back through Redis."""
