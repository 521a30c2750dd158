from morphogen.cli.main import main

main()
