"""One module per `bd` command, named after it."""
