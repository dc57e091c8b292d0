"""Features, optimisers, the SVM, validation and the model file."""
