"""Finds and runs the tests of whole programs: a module for each kind."""
