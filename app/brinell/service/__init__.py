"""Use cases, free of any transport."""
