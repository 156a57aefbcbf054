#!/usr/bin/env python3
"""OpenRank's commands and Django's own, for use in a checkout."""

import os
import sys

from openrank import cli

if __name__ == "__main__":
    if len(sys.argv) > 1 and sys.argv[1] in cli.COMMANDS:
        cli.main()
    else:
        from django.core.management import execute_from_command_line

        os.environ.setdefault("DJANGO_SETTINGS_MODULE", "openrank.settings")
        execute_from_command_line()
