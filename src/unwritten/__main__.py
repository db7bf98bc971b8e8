from unwritten.cli import main

main()
