"""One module for each kind of file. Each turns a `Source` into a `Table`."""
