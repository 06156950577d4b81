import sys

from lacewing.collector import collect_seldom

if __name__ == "__main__":
    # Before the imports, which are most of a short run's time.
    collect_seldom()
    from worker.runs.process import main

    sys.exit(main(*sys.argv[1:]))
