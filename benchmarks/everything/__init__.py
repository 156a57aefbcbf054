"""Every feature through every interface: `python -m benchmarks.everything --help`."""
