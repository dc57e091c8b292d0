"""A measuring point's state and its tags, as pure functions."""
