"""From a request and its pages' records to the envelope that answers it. Nothing here does I/O."""
