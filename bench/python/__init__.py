"""Runs Python code for bench-run. bench/user/python.c is the other side."""
