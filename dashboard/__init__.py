"""The front ends: command line, web app and HTML report."""
