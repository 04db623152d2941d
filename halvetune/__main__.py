from halvetune.cli import main

main()
