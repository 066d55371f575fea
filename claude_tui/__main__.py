from claude_tui.cli.main import run

run()
