"""A read-only OPC UA server."""
