"""`python -m sspp_mesa` is `sspp`."""

from sspp_mesa.cli.main import main

main(prog_name="sspp")
