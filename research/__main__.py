"""The `research` command, and `python -m research`. No library is imported before Ctrl-C is seen to."""

from research.cli.startup import begin_loading


def main() -> None:
    begin_loading()
    from research.cli.main import main as command

    command()


if __name__ == "__main__":
    main()
