"""One reader for each kind of file. Each returns the channels that the file holds."""
