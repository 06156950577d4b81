"""Work that a request waits for. `client` has a worker run it, and the other modules use that."""
