"""One module a workflow rule: read a spec, call the library, write one file."""
