import sys

from skerry_plot.command import main

sys.exit(main())
