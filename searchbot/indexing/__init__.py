"""Which documents follow from the pages, and how they reach index and sinks safely."""
