from tfdash.cli import main

main()
