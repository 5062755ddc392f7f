"""What `import pyrender` finds after `softshade.pyrender.install()`, in that process and in those that it starts."""

import importlib
import importlib.util
import os
import sys

if importlib.util.find_spec("softshade"):
    importlib.import_module("softshade.pyrender")._take_the_name()
else:
    # Another Python has inherited PYTHONPATH, and keeps its own pyrender.
    sys.path[:] = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
    del sys.modules[__name__]
    importlib.import_module(__name__)
