from refcell.cli import main

main(prog_name="refcell")
