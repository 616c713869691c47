"""Readers for everything but HTML. Each has `read(file, draft)`, and is imported when it is first needed."""
