"""Readers for the output of AMD's profilers."""
