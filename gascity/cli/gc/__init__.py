"""One module per `gc` command, named after it."""
