"""The command line: one module a command. Only this package prints, and only `main` decides the exit status."""
