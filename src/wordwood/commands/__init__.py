"""The `wordwood` command, one module a subcommand."""
