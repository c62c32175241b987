"""Reading and writing files, one kind in each module."""
