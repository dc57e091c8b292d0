"""Tables, queries and migrations. Queries take a connection; callers own transactions."""
