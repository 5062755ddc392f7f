"""What `import mujoco` finds in the processes that one starts after `softshade.mujoco.install()`."""

import importlib
import importlib.util
import os
import sys

sys.path[:] = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
del sys.modules[__name__]
# Another Python may have inherited PYTHONPATH.
if importlib.util.find_spec(__name__) and importlib.util.find_spec("softshade"):
    importlib.import_module("softshade.mujoco").install()
importlib.import_module(__name__)
