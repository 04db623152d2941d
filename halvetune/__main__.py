from halvetune.signal_log import hold_signals


def main() -> None:
    hold_signals()

    from halvetune import cli

    cli.main()


if __name__ == "__main__":
    main()
