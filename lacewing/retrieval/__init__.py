"""Search over the pages of a job: an index of their chunks, ranking, and optional models."""
