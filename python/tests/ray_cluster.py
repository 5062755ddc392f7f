"""Runs a Ray cluster of two one-core nodes that talks to nothing but this machine, until standard input ends.

It prints the address. Its environment, and its drivers', must be the one that `test_ray.py` makes.
"""

import os
import sys
from unittest import mock

from ray._private import accelerators, node, ray_constants
from ray.cluster_utils import Cluster

assert not ray_constants.ENABLE_RAY_CLUSTER, "Ray would seek this machine's outward address, and listen there"

# With every count given, Ray looks for no accelerator.
absent = {name: 0 for name in accelerators.get_all_accelerator_resource_names() if name != "GPU"}
options = {"node_ip_address": "127.0.0.1", "num_cpus": 1, "num_gpus": 0, "resources": absent}
# Ray writes the cluster's address here, whichever folder it is given.
folder = os.path.join(os.environ["RAY_TMPDIR"], "ray")
cluster = Cluster()
# Even with the dashboard and the usage statistics off, this server asks the clouds' metadata addresses where it is.
with mock.patch.object(node.Node, "start_api_server"):
    cluster.add_node(include_dashboard=False, no_monitor=True, temp_dir=folder, **options)
    cluster.add_node(**options)
print(cluster.address, flush=True)
sys.stdin.read()
cluster.shutdown()
