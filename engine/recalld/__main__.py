from recalld.cli.app import main

main()
