from openrank.cli import main

main(prog_name="openrank")
