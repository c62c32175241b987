"""The public classes, with scikit-learn's interface and OCTIS's."""
