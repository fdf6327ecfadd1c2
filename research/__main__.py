"""`python -m research` is the `research` command."""

from research.cli.main import main

if __name__ == "__main__":
    main()
