"""Alembic runs this file to migrate the connection that `upgrade` was given."""

from alembic import context

from kernelscope.history.schema import VERSION_TABLE

if hasattr(context, "config"):  # absent when the file is merely imported
    context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
    context.run_migrations()
